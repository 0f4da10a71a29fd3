// What the fringe nodes $refs of a prefix add to the induced subgraph: their links to the core before $cutoff.
// A time that is no number passes the cutoff, so that the reader of the link sees it and reports it.
UNWIND $refs AS ref
MATCH (a) WHERE id(a) = ref
MATCH (a)-[link:LINK]-(b:Core) WHERE $cutoff IS NULL OR coalesce(NOT link.time >= $cutoff, true)
// False stands for a missing time, since collect() drops null, and for times that do not start with it.
// Likewise, [-1] stands for ways that are no list of integers.
// The list of one item reads `times` once: each mention of the property would fetch it from the store again.
RETURN collect(CASE WHEN $directed THEN id(startNode(link)) ELSE ref END) AS sources,
       collect(id(CASE WHEN $directed THEN endNode(link) ELSE b END)) AS targets,
       collect(CASE WHEN $contacts
                    THEN [times IN [link.times] | CASE WHEN times IS NULL THEN coalesce(link.time, false)
                                                       WHEN ([] + times)[0] = link.time THEN times
                                                       ELSE false END][0]
                    WHEN $timed THEN coalesce(link.time, false) END) AS times,
       collect(CASE WHEN $directed
                    THEN [ways IN [coalesce(link.ways, [])] | CASE WHEN ways IS :: LIST<INTEGER> THEN ways ELSE [-1] END][0]
               END) AS ways
