// Which pairs were in contact most often?
// $limit = 20
MATCH (c:Core {dataset: $dataset})-[link:LINK]-(partner:Core|Fringe {dataset: $dataset})
WHERE partner:Fringe OR c.id < partner.id
RETURN c.id AS member, partner.id AS partner, CASE WHEN partner:Core THEN 'core' ELSE 'fringe' END AS role,
       coalesce(size(link.times), 1) AS contacts
ORDER BY contacts DESC, member, partner LIMIT $limit
