CREATE CONSTRAINT cflp_unlinked_key IF NOT EXISTS FOR (n:CflpUnlinked) REQUIRE (n.dataset, n.id) IS UNIQUE
