// Whom had a node been in contact with before a date?
// $at = null
MATCH (d:CflpDataset {name: $dataset})
CALL {
  MATCH (n:Core {dataset: $dataset, id: $node}) RETURN n
  UNION ALL
  MATCH (n:Fringe {dataset: $dataset, id: $node}) RETURN n
}
MATCH (n)-[link:LINK]-(partner:Core|Fringe {dataset: $dataset})
WHERE partner <> n AND ($at IS NULL OR link.time < $at)
RETURN partner.id AS partner, CASE WHEN partner:Core THEN 'core' ELSE 'fringe' END AS role,
       CASE WHEN d.dates THEN datetime({epochSeconds: toInteger(link.time)}) ELSE link.time END AS since,
       size([time IN coalesce(link.times, [link.time]) WHERE $at IS NULL OR time < $at]) AS contacts
ORDER BY since, partner
