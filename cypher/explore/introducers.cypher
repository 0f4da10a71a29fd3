// Who can introduce a node to a person, or to an organisation's domain?
// $limit = 20
// $since = null
// $at = null
MATCH (d:CflpDataset {name: $dataset})
CALL {
  MATCH (me:Core {dataset: $dataset, id: $node}) RETURN me
  UNION ALL
  MATCH (me:Fringe {dataset: $dataset, id: $node}) RETURN me
}
MATCH (me)-[mine:LINK]-(between:Core|Fringe {dataset: $dataset})-[theirs:LINK]-(wanted:Core|Fringe {dataset: $dataset})
WHERE (wanted.id = $to OR wanted.domain = $to AND NOT $to IN coalesce(d.public_domains, []))
  AND wanted <> me AND between <> me AND between <> wanted
  AND NOT $to IN [between.id, coalesce(between.domain, '')]
  AND NOT (between:Fringe AND coalesce(between.domain IN d.public_domains, false))
  AND none(n IN [between, wanted] WHERE toLower(coalesce(toStringOrNull(n.category), '')) = 'automated')
WITH between, wanted, [link IN [mine, theirs] | size([
  time IN coalesce(link.times, [link.time]) WHERE ($since IS NULL OR time >= $since) AND ($at IS NULL OR time < $at)
])] AS contacts
WHERE NOT 0 IN contacts
WITH * ORDER BY contacts[1] DESC, wanted.id
WITH between, contacts[0] AS with_you, sum(contacts[1]) AS with_them, collect(wanted.id)[0] AS knows_best
// An introduction is as strong as the weaker of its two ties.
RETURN between.id AS introducer, coalesce(between.name, between.address) AS name, with_you, with_them, knows_best
ORDER BY CASE WHEN with_you < with_them THEN with_you ELSE with_them END DESC, with_you + with_them DESC, introducer
LIMIT $limit
