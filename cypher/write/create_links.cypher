// Ends are found by internal id, twice as fast as by index. A deleted node's id is reused, hence the check.
// Without times, $times and $offsets are null and the link gets no properties.
UNWIND range(0, size($sources) - 1) AS i
MATCH (a) WHERE id(a) = $sources[i] AND a.dataset = $dataset
MATCH (b) WHERE id(b) = $targets[i] AND b.dataset = $dataset
CREATE (a)-[:LINK {time: $times[$offsets[i]], times: $times[$offsets[i]..$offsets[i + 1]]}]->(b)
RETURN count(*)
