MATCH (d:CflpDataset {name: $dataset}) SET d += $properties
