CALL {
  MATCH (n:Core {dataset: $dataset}) RETURN n
  UNION ALL
  MATCH (n:Fringe {dataset: $dataset}) RETURN n
}
UNWIND keys(n) AS name
WITH DISTINCT name WHERE NOT name IN ['dataset', 'id']
RETURN name ORDER BY name
