MATCH (d:CflpDataset) SET d.version = randomUUID()
