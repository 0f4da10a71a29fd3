// The key's index does not serve a match on the dataset alone.
CREATE INDEX cflp_fringe_dataset IF NOT EXISTS FOR (n:Fringe) ON (n.dataset)
