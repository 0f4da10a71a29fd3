// The start of a query: the PREDICTED relationships that were written back, and those within the $datasets.
MATCH (a)-[p:PREDICTED]->()
WHERE p.written_by = $writer OR ((a:Core OR a:Fringe) AND a.dataset IN $datasets)
