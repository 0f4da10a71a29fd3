// Ends are found by internal id, twice as fast as by index. A deleted node's id is reused, hence the check.
// Without times, $times is null and the link gets none. Nor does it get ways if none is known.
UNWIND range(0, size($sources) - 1) AS i
MATCH (a) WHERE id(a) = $sources[i] AND a.dataset = $dataset
MATCH (b) WHERE id(b) = $targets[i] AND b.dataset = $dataset
CREATE (a)-[:LINK {
  time: $times[$offsets[i]],
  times: $times[$offsets[i]..$offsets[i + 1]],
  ways: CASE WHEN any(way IN $ways[$offsets[i]..$offsets[i + 1]] WHERE way > 0) THEN $ways[$offsets[i]..$offsets[i + 1]] END
}]->(b)
RETURN count(*)
