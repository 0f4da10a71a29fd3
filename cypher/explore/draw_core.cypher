// How are the best-connected members linked, and which five outsiders know most of them?
// $limit = 12
MATCH (c:Core {dataset: $dataset})
WITH c ORDER BY COUNT { (c)-[:LINK]-(:Core) } DESC, c.id LIMIT $limit
WITH collect(c) AS members
WITH members, members + COLLECT {
  UNWIND members AS member
  MATCH (member)-[:LINK]-(outsider:Fringe {dataset: $dataset})
  WITH outsider, count(*) AS known RETURN outsider ORDER BY known DESC, outsider.id LIMIT 5
} AS drawn
UNWIND members AS member
OPTIONAL MATCH link = (member)-[:LINK]-(partner) WHERE partner IN drawn
RETURN member, link
