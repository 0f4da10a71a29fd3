// The key's index does not serve a match on the dataset alone.
CREATE INDEX cflp_unlinked_dataset IF NOT EXISTS FOR (n:CflpUnlinked) ON (n.dataset)
