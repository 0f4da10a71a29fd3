// Which outsiders are linked to the most core members?
// $limit = 20
MATCH (f:Fringe {dataset: $dataset})-[link:LINK]-(:Core {dataset: $dataset})
RETURN f.id AS outsider, count(*) AS core_members, sum(coalesce(size(link.times), 1)) AS contacts
ORDER BY core_members DESC, outsider LIMIT $limit
