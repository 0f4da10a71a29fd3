CREATE (d:CflpDataset {name: $dataset}) SET d += $properties
