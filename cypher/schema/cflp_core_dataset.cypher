// The key's index does not serve a match on the dataset alone.
CREATE INDEX cflp_core_dataset IF NOT EXISTS FOR (n:Core) ON (n.dataset)
