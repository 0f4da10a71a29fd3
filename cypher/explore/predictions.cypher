// Which links did the last predict --write expect, or the one with this run id?
// $limit = 20
// $run = null
MATCH (d:CflpDataset {name: $dataset})-[:HAS_RUN]->(r:CflpRun {kind: 'predict'})
WHERE r.group IS NULL AND ($run IS NULL OR r.run = toString($run))
WITH d, r ORDER BY r.created DESC LIMIT 1
CALL {
  WITH d, r
  MATCH (d)-[:HAS_ROWS]->(page:CflpRows {run: r.run}) WHERE r.rows_kept IS NOT NULL
  WITH page.rank AS ranks, page.source AS sources, page.target AS targets, page.probability AS probabilities
  UNWIND range(0, size(ranks) - 1) AS i
  RETURN ranks[i] AS rank, sources[i] AS source, targets[i] AS target, probabilities[i] AS probability
  UNION ALL
  // A run of an earlier version has only its links, until the next write or replace copies them.
  WITH r
  WITH r WHERE r.rows_kept IS NULL
  MATCH (a:Core|Fringe {dataset: $dataset})-[p:PREDICTED {run: r.run}]->(b)
  RETURN p.rank AS rank, a.id AS source, b.id AS target, p.probability AS probability
}
WITH d, r, rank, source, target, probability ORDER BY rank, source LIMIT $limit
// A row keeps the ids that it was written with, though they may since have become aliases.
WITH *, [id IN [source, target] |
  coalesce(head([i IN range(0, size(coalesce(d.aliases, [])) - 1) WHERE d.aliases[i] = id | d.alias_of[i]]), id)
] AS ends
WITH *, COLLECT {
  MATCH (a:Core {dataset: $dataset, id: ends[0]}) RETURN a
  UNION
  MATCH (a:Fringe {dataset: $dataset, id: ends[0]}) RETURN a
} AS found
WITH *, found[0] AS start, coalesce(r.pairs, 'core') AS pairs
WITH *, COLLECT {
  MATCH (start)-[link:LINK]-(:Core|Fringe {dataset: $dataset, id: ends[1]}) RETURN coalesce(link.times, [link.time])
} AS links
RETURN rank, source, target, CASE WHEN NOT isNaN(probability) THEN probability END AS probability, r.run AS run,
       // A tie was linked already.
       CASE WHEN pairs IN ['core', 'fringe'] THEN size(links) > 0 END AS linked_since, pairs,
       CASE WHEN r.until IS NOT NULL
            THEN size([time IN coalesce(links[0], []) WHERE r.start <= time < r.until]) END AS contacts_in_window
ORDER BY rank, source
