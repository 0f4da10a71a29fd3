// The links and contacts of a dataset, by how many of their ends are in the core, and their first and last time.
CALL {
  MATCH (a:Core {dataset: $dataset}) RETURN a
  UNION ALL
  MATCH (a:Fringe {dataset: $dataset}) RETURN a
}
// coalesce keeps the far end from its index: with stale statistics, the planner would seek it once for each node.
MATCH (a)-[link:LINK]->(b) WHERE (b:Core OR b:Fringe) AND coalesce(b.dataset, '') = $dataset AND b <> a
RETURN toInteger(a:Core) + toInteger(b:Core) AS core_ends, count(*) AS links,
       sum(coalesce(size(link.times), 1)) AS contacts,
       min(link.time) AS first, max(coalesce(last(link.times), link.time)) AS last
