// Which outside organisations have most of their contact with one member?
// $limit = 20
// $since = null
// $at = null
MATCH (d:CflpDataset {name: $dataset})
MATCH (c:Core {dataset: $dataset})-[link:LINK]-(f:Fringe {dataset: $dataset})
WHERE f.domain IS NOT NULL AND NOT f.domain IN coalesce(d.public_domains, [])
  AND toLower(coalesce(toStringOrNull(f.category), '')) <> 'colleague'
  AND none(n IN [c, f] WHERE toLower(coalesce(toStringOrNull(n.category), '')) = 'automated')
WITH f.domain AS customer, c, sum(size([
  time IN coalesce(link.times, [link.time]) WHERE ($since IS NULL OR time >= $since) AND ($at IS NULL OR time < $at)
])) AS contacts
WHERE contacts > 0
WITH * ORDER BY contacts DESC, c.id
WITH customer, collect(c)[0] AS main, max(contacts) AS contacts, sum(contacts) AS total, count(*) AS members
WHERE 2 * contacts > total
RETURN customer, main.id AS member, coalesce(main.name, main.address) AS name, contacts, toFloat(contacts) / total AS share, members
ORDER BY contacts DESC, customer LIMIT $limit
