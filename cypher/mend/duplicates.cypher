// Merge the links of each pair into one that has all their contacts, ways and properties.
MATCH (d:CflpDataset {name: $dataset})
CALL {
  MATCH (a:Core {dataset: $dataset}) RETURN a
  UNION
  MATCH (a:Fringe {dataset: $dataset}) RETURN a
}
CALL {
  WITH d, a
  MATCH (a)-[link:LINK]-(b:Core|Fringe {dataset: $dataset}) WHERE id(a) < id(b)
  WITH d, b, collect(link) AS links WHERE size(links) > 1
  // Ways that do not fit their contacts are for mend-times.
  WITH d, links WHERE all(link IN links WHERE NOT coalesce(d.directed, false) OR coalesce(link.ways, []) = [] OR (
    link.ways IS :: LIST<INTEGER> AND size([] + link.ways) = size([] + coalesce(link.times, 0))
    AND all(way IN link.ways WHERE 0 <= way <= 3)))
  CALL {
    WITH d, links
    UNWIND links AS link
    WITH [] + coalesce(link.times, []) + coalesce(link.time, []) AS values, CASE WHEN d.directed THEN link.ways END AS ways,
         CASE WHEN startNode(link) = startNode(links[0]) THEN [0, 1, 2, 3] ELSE [0, 2, 1, 3] END AS turned
    // A link without times is one contact.
    UNWIND CASE WHEN values = [] THEN [0] ELSE range(0, size(values) - 1) END AS i
    WITH values[i] AS time, turned[coalesce(ways[i], 0)] AS way
    WITH time, max(way % 2) + 2 * max(way / 2) AS way ORDER BY time
    RETURN collect(time) AS times, collect(way) AS ways
  }
  // Times of other kinds are for mend-times.
  WITH d, links[0] AS kept, links[1..] AS others, times, ways WHERE times IS :: LIST<INTEGER | FLOAT>
  FOREACH (other IN others | SET kept += properties(other) DELETE other)
  SET kept.time = times[0], kept.times = CASE WHEN times <> [] THEN times END
  FOREACH (_ IN CASE WHEN any(way IN ways WHERE way > 0) THEN [1] END |
    SET kept.ways = CASE WHEN times = [] THEN ways ELSE ways[..size(times)] END)
  FOREACH (_ IN CASE WHEN d.directed AND all(way IN ways WHERE way = 0) THEN [1] END | REMOVE kept.ways)
  RETURN kept
} IN TRANSACTIONS
RETURN count(*) AS mended
