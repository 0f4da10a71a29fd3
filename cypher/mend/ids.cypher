// Give every node a text id of its own. A missing or taken id gets Neo4j's number for the node added.
CALL {
  MATCH (n:Core {dataset: $dataset}) RETURN n
  UNION
  MATCH (n:Fringe {dataset: $dataset}) RETURN n
  UNION
  MATCH (n:CflpUnlinked {dataset: $dataset}) RETURN n
}
WITH n, coalesce(toStringOrNull(n.id), '') AS text
// Of several, the one that was loaded keeps the id: it is text already, and has the most links.
ORDER BY coalesce(n.id = text, false) DESC, COUNT { (n)-[:LINK]-() } DESC, n:Core DESC
WITH text, collect(n) AS nodes
UNWIND nodes AS n
WITH n, CASE WHEN text = '' THEN 'node-' + id(n) WHEN n = nodes[0] THEN text ELSE text + '-node-' + id(n) END AS id
WHERE n.id IS NULL OR n.id <> id
CALL {
  WITH n, id
  SET n.id_before = n.id, n.id = id
} IN TRANSACTIONS
RETURN count(*) AS mended
