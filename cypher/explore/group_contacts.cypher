// How many contacts did each pair of groups have in a period?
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
WITH groups, size([
  time IN coalesce(link.times, [link.time]) WHERE ($since IS NULL OR time >= $since) AND ($at IS NULL OR time < $at)
]) AS contacts
WHERE contacts > 0 AND all(group IN groups WHERE group IS NOT NULL)
WITH contacts, CASE WHEN groups[0] < groups[1] THEN groups ELSE reverse(groups) END AS groups
RETURN groups[0] AS source, groups[1] AS target, sum(contacts) AS contacts, count(*) AS ties
ORDER BY contacts DESC, source, target
