// As fence, but without the lock, so that two batches can run at once.
MATCH (d:CflpDataset {name: $dataset, writer: $writer}) RETURN count(d)
