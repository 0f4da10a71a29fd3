// Who is linked to both of two core members?
MATCH (a:Core {dataset: $dataset, id: $node})-[one:LINK]-(between)-[two:LINK]-(b:Core {dataset: $dataset, id: $other})
WHERE (between:Core OR between:Fringe) AND between.dataset = $dataset AND NOT between IN [a, b]
WITH DISTINCT between
RETURN between.id AS bridge, CASE WHEN between:Core THEN 'core' ELSE 'fringe' END AS role,
       COUNT {
         MATCH (between)-[:LINK]-(partner:Core|Fringe {dataset: $dataset}) WHERE partner <> between
         RETURN DISTINCT partner
       } AS partners
ORDER BY partners, bridge
