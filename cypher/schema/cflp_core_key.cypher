CREATE CONSTRAINT cflp_core_key IF NOT EXISTS FOR (n:Core) REQUIRE (n.dataset, n.id) IS UNIQUE
