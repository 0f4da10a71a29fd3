// The groups with most members in the whole node table first, ties by name.
CALL {
  MATCH (n:Core {dataset: $dataset}) RETURN n
  UNION ALL
  MATCH (n:Fringe {dataset: $dataset}) RETURN n
  UNION ALL
  MATCH (n:CflpUnlinked {dataset: $dataset}) RETURN n
}
WITH toStringOrNull(n[$by]) AS name, count(*) AS members ORDER BY members DESC, name
RETURN collect(name) AS groups
