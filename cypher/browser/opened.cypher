// So that the examples, which Browser asks for on connecting, are of this dataset.
MATCH (d:CflpDataset {name: $dataset}) SET d.opened = datetime()
