// As create_links, but a link that exists keeps its other properties, and running it twice does no harm.
UNWIND range(0, size($sources) - 1) AS i
MATCH (a) WHERE id(a) = $sources[i] AND a.dataset = $dataset
MATCH (b) WHERE id(b) = $targets[i] AND b.dataset = $dataset
MERGE (a)-[link:LINK]-(b)
FOREACH (_ IN CASE WHEN $times IS NOT NULL THEN [1] END |
  SET link.time = $times[$offsets[i]], link.times = $times[$offsets[i]..$offsets[i + 1]])
// A link that was made in Cypher may point the other way.
FOREACH (_ IN CASE WHEN any(way IN $ways[$offsets[i]..$offsets[i + 1]] WHERE way > 0) THEN [1] END |
  SET link.ways = [way IN $ways[$offsets[i]..$offsets[i + 1]] | CASE WHEN startNode(link) = a THEN way ELSE [0, 2, 1, 3][way] END])
RETURN count(DISTINCT i)
