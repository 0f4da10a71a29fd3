// Give the node $kept what a user added to the links of its alias $gone, whose contacts it has already.
// Return the alias's labels, and the types of its relationships.
MATCH (gone) WHERE id(gone) = $gone
MATCH (kept) WHERE id(kept) = $kept
CALL {
  WITH gone, kept
  MATCH (gone)-[old:LINK]-(other {dataset: $dataset})
  WHERE any(key IN keys(old) WHERE NOT key IN ['time', 'times', 'ways'])
  WITH kept, old, coalesce($aliases[other.id], other.id) AS partner
  MATCH (kept)-[link:LINK]-({dataset: $dataset, id: partner})
  WITH old, link, properties(link) AS own
  SET link += properties(old)
  SET link += own
}
RETURN labels(gone), COLLECT { MATCH (gone)-[old]-() RETURN DISTINCT type(old) }
