MATCH (d:CflpDataset {name: $dataset}) RETURN properties(d)
