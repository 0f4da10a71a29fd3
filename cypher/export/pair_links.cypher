// The links between each of the nodes $refs and the node at its place in $partners.
UNWIND range(0, size($refs) - 1) AS i
MATCH (a) WHERE id(a) = $refs[i]
MATCH (b) WHERE id(b) = $partners[i]
WITH a, b MATCH (a)-[link:LINK]-(b)
WITH id(startNode(link)) AS source, id(endNode(link)) AS target, link
