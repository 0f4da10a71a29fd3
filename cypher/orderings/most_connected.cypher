// Most links to the core before the cutoff first, ties by id.
// This also lists the fringe nodes that have such a link, and numbers them for every other ordering.
// A time that is no number passes the cutoff, so that the reader of the link sees it and reports it.
MATCH (f:Fringe {dataset: $dataset})
WITH f, COUNT {
  (f)-[link:LINK]-(member:Core)
  // coalesce keeps the far end from its index: with stale statistics, the planner would seek it once for each node.
  WHERE coalesce(member.dataset, '') = $dataset AND ($cutoff IS NULL OR coalesce(NOT link.time >= $cutoff, true))
} AS degree
WHERE degree > 0
WITH f.id AS id, id(f) AS ref, degree ORDER BY degree DESC, id
RETURN collect(coalesce(id, '')) AS ids, collect(ref) AS refs
