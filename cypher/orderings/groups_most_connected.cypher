// The groups with most links to the core before the cutoff first, ties by name.
// A time that is no number passes the cutoff, so that the reader of the link sees it and reports it.
MATCH (f:Fringe {dataset: $dataset})
WITH toStringOrNull(f[$by]) AS name, COUNT {
  (f)-[link:LINK]-(member:Core)
  // coalesce keeps the far end from its index: with stale statistics, the planner would seek it once for each node.
  WHERE coalesce(member.dataset, '') = $dataset AND ($cutoff IS NULL OR coalesce(NOT link.time >= $cutoff, true))
} AS degree
WITH name, sum(degree) AS links ORDER BY links DESC, name
RETURN collect(name) AS groups
