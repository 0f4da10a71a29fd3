MATCH (d:CflpDataset) RETURN coalesce(max(d.format), 0)
