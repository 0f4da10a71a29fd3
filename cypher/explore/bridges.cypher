// Who is linked to both of two core members?
MATCH (a:Core {dataset: $dataset, id: $node})-[one:LINK]-(between)-[two:LINK]-(b:Core {dataset: $dataset, id: $other})
RETURN between.id AS bridge, CASE WHEN between:Core THEN 'core' ELSE 'fringe' END AS role,
       COUNT { (between)-[:LINK]-() } AS partners
ORDER BY partners, bridge
