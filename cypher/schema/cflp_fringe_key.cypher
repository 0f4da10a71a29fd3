CREATE CONSTRAINT cflp_fringe_key IF NOT EXISTS FOR (n:Fringe) REQUIRE (n.dataset, n.id) IS UNIQUE
