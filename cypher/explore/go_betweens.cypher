// Who carries most of the contact between two teams, or a team and an organisation?
// $limit = 20
// $by = "dept"
// $since = null
// $at = null
MATCH (d:CflpDataset {name: $dataset})
MATCH (c:Core {dataset: $dataset})-[link:LINK]-(partner:Core|Fringe {dataset: $dataset})
WHERE (partner:Fringe OR c.id < partner.id)
  AND none(n IN [c, partner] WHERE toLower(coalesce(toStringOrNull(n.category), '')) = 'automated')
// A node's group is its attribute, or else its domain. A public mail provider is no group.
WITH link, [c, partner] AS ends, [n IN [c, partner] | head([
  value IN [n[coalesce($by, 'dept')], n.domain]
  WHERE value IS NOT NULL AND NOT value IN coalesce(d.public_domains, []) | toStringOrNull(value)
])] AS groups
WITH *, [toString($team), toString($other_team)] AS teams
WHERE groups IN [teams, reverse(teams)]
WITH ends, groups, size([
  time IN coalesce(link.times, [link.time]) WHERE ($since IS NULL OR time >= $since) AND ($at IS NULL OR time < $at)
]) AS contacts
WHERE contacts > 0
WITH sum(contacts) AS total, collect({ends: ends, groups: groups, contacts: contacts}) AS ties
UNWIND ties AS tie
UNWIND [0, 1] AS side
WITH total, tie.ends[side] AS person, tie.groups[side] AS team, sum(tie.contacts) AS contacts, count(*) AS partners
RETURN person.id AS person, coalesce(person.name, person.address) AS name, team, contacts, toFloat(contacts) / total AS share, partners
ORDER BY contacts DESC, person LIMIT $limit
