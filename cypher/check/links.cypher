// A pair with several links, or a link whose times or ways are outside the schema.
// It looks at the links of $node or, without one, at those of the core and, if $whole, those within the fringe.
MATCH (d:CflpDataset {name: $dataset})
WITH d.timed AS timed, d.directed AS directed
CALL {
  MATCH (a:Core {dataset: $dataset}) WHERE $node IS NULL OR a.id = $node RETURN a, true AS core
  UNION ALL
  MATCH (a:Fringe {dataset: $dataset}) WHERE $whole OR a.id = $node RETURN a, false AS core
}
CALL {
  WITH a, core, timed, directed
  MATCH (a)-[link:LINK]-(b)
  // Each pair once.
  WHERE $node IS NOT NULL OR CASE WHEN b:Core = core THEN id(a) < id(b) ELSE core END
  WITH b, timed, link.time AS time, link.times AS times, CASE WHEN directed THEN link.ways END AS ways
  // The reduction is null unless the times are numbers that rise.
  WITH b, count(*) AS links, collect(CASE
    WHEN NOT timed AND time IS NULL AND times IS NULL THEN null
    WHEN timed AND times IS :: LIST<ANY> AND coalesce(([] + times)[0], CASE WHEN times IS NULL THEN time END) = time
         AND reduce(last = -Inf, each IN coalesce(times, [time]) | CASE WHEN each > last THEN each END) < Inf THEN null
    ELSE [time, times] END) AS odd, collect(CASE
    WHEN ways IS NULL OR ways = [] THEN null
    WHEN ways IS :: LIST<INTEGER> AND size([] + ways) = size([] + coalesce(times, 0))
         AND all(way IN ways WHERE 0 <= way <= 3) THEN null
    ELSE ways END) AS odd_ways
  WHERE links > 1 OR size(odd) > 0 OR size(odd_ways) > 0
  RETURN b, links, odd, odd_ways
}
WITH * WHERE b <> a AND (b:Core OR b:Fringe) AND b.dataset = $dataset
RETURN a.id, b.id, links, odd, odd_ways, timed LIMIT 1
