MATCH (d:CflpDataset) RETURN properties(d) ORDER BY d.name
