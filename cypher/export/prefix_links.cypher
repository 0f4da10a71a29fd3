// What the fringe nodes $refs of a prefix add to the induced subgraph: their links to the core before $cutoff.
// A time that is no number passes the cutoff, so that the reader of the link sees it and reports it.
UNWIND $refs AS ref
MATCH (a) WHERE id(a) = ref
MATCH (a)-[link:LINK]-(b:Core) WHERE $cutoff IS NULL OR coalesce(NOT link.time >= $cutoff, true)
WITH id(startNode(link)) AS source, id(endNode(link)) AS target, link
