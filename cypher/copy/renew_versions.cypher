// Another database has other internal ids, and counts its commits anew, so no open Store may trust what it read.
MATCH (d:CflpDataset) SET d.version = randomUUID()
