// Merge the links of each pair into one that has all their contacts and properties.
CALL {
  MATCH (a:Core {dataset: $dataset}) RETURN a
  UNION
  MATCH (a:Fringe {dataset: $dataset}) RETURN a
}
CALL {
  WITH a
  MATCH (a)-[link:LINK]-(b:Core|Fringe {dataset: $dataset}) WHERE id(a) < id(b)
  WITH b, collect(link) AS links WHERE size(links) > 1
  CALL {
    WITH links
    UNWIND links AS link
    UNWIND [] + coalesce(link.time, []) + coalesce(link.times, []) AS time
    WITH DISTINCT time ORDER BY time
    RETURN collect(time) AS times
  }
  // Times of other kinds are for mend-times.
  WITH links[0] AS kept, links[1..] AS others, times WHERE times IS :: LIST<INTEGER | FLOAT>
  FOREACH (other IN others | SET kept += properties(other) DELETE other)
  SET kept.time = times[0], kept.times = CASE WHEN times <> [] THEN times END
  RETURN kept
} IN TRANSACTIONS
RETURN count(*) AS mended
