// Make each link's times the numbers and dates in its time and times, in order. The old values stay beside them.
// Each time keeps its way. Ways that cannot be matched with the contacts become unknown.
// A link of timed data that has none becomes an UNDATED_LINK, which nothing reads.
MATCH (d:CflpDataset {name: $dataset})
CALL {
  MATCH (a:Core {dataset: $dataset}) RETURN a
  UNION
  MATCH (a:Fringe {dataset: $dataset}) RETURN a
}
CALL {
  WITH d, a
  MATCH (a)-[link:LINK]->(b:Core|Fringe {dataset: $dataset}) WHERE b <> a
  WITH *, CASE WHEN d.directed AND link.ways IS :: LIST<INTEGER> AND all(way IN link.ways WHERE 0 <= way <= 3)
                    AND size([] + link.ways) = CASE WHEN d.timed THEN size([] + coalesce(link.times, 0)) ELSE 1 END
               THEN link.ways END AS usable
  CALL {
    WITH d, link, usable
    WITH d, usable, [] + coalesce(link.times, []) + coalesce(link.time, []) AS values
    UNWIND range(0, size(values) - 1) AS i
    WITH d, values[i] AS value, coalesce(usable[i], 0) AS way
    WITH d, value, way, CASE
      WHEN NOT d.dates THEN null
      WHEN value IS :: DATE THEN datetime({date: value, timezone: 'UTC'})
      WHEN value IS :: LOCAL DATETIME THEN datetime({datetime: value, timezone: 'UTC'})
      WHEN value IS :: ZONED DATETIME THEN value
      WHEN toStringOrNull(value) =~ '\\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\\d|3[01])' +
        '([T ]([01]\\d|2[0-3])(:[0-5]\\d){1,2}(\\.\\d{1,9})?(Z|[+-](0\\d|1[0-4]):[0-5]\\d)?)?'
      // Cypher cannot catch the error of 30 February.
      THEN CASE WHEN toInteger(substring(value, 8, 2)) <= (date(left(value, 7)) + duration('P1M-1D')).day
                THEN datetime(replace(value, ' ', 'T')) END
    END AS moment
    WITH d, way, CASE
      WHEN moment.nanosecond = 0 THEN moment.epochSeconds
      WHEN moment IS NOT NULL THEN moment.epochSeconds + moment.nanosecond / 1e9
      WHEN value IS :: INTEGER | FLOAT THEN value
      // Among dates, the text 2024 or 20240131 is hardly a count of seconds.
      WHEN d.dates OR NOT value IS :: STRING THEN null
      WHEN toIntegerOrNull(value) = toFloatOrNull(value) THEN toIntegerOrNull(value)
      ELSE toFloatOrNull(value)
    END AS time
    WHERE d.timed AND -Inf < time < Inf
    WITH time, max(way % 2) + 2 * max(way / 2) AS way ORDER BY time
    RETURN collect(time) AS times, collect(way) AS ways
  }
  WITH d, a, b, link, times, CASE WHEN NOT d.timed THEN usable WHEN usable IS NOT NULL AND times <> [] THEN ways END AS ways
  WITH *, coalesce(d.directed, false) AND coalesce(link.ways, []) <> coalesce(ways, []) AS has_other_ways
  WHERE has_other_ways
     OR NOT coalesce(CASE WHEN d.timed THEN link.time = times[0] AND coalesce(link.times, [link.time]) = times
                          ELSE link.time IS NULL AND link.times IS NULL END, false)
  FOREACH (_ IN CASE WHEN has_other_ways THEN [1] END | SET link.ways_before = link.ways, link.ways = ways)
  SET link.time_before = link.time, link.times_before = link.times
  SET link.time = times[0], link.times = CASE WHEN times <> [] THEN times END
  WITH a, b, link, d.timed AND times = [] AS undated
  CALL {
    WITH a, b, link, undated
    WITH * WHERE undated
    CREATE (a)-[aside:UNDATED_LINK]->(b) SET aside = properties(link)
    DELETE link
  }
  RETURN undated
} IN TRANSACTIONS
RETURN sum(toInteger(NOT undated)) AS mended, sum(toInteger(undated)) AS set_aside
