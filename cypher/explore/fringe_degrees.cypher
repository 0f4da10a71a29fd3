// How many outsiders know one core member, two, three and so on?
MATCH (f:Fringe {dataset: $dataset})
WITH COUNT { (f)-[:LINK]-(:Core {dataset: $dataset}) } AS core_members
RETURN core_members, count(*) AS outsiders ORDER BY core_members
