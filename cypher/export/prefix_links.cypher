// What the fringe nodes $refs of a prefix add to the induced subgraph: their links to the core before $cutoff.
// A time that is no number passes the cutoff, so that the reader of the link sees it and reports it.
UNWIND $refs AS ref
MATCH (a) WHERE id(a) = ref
MATCH (a)-[link:LINK]-(b:Core) WHERE $cutoff IS NULL OR coalesce(NOT link.time >= $cutoff, true)
// False stands for a missing time, since collect() drops null, and for times that do not start with it.
RETURN collect(ref) AS sources, collect(id(b)) AS targets,
       collect(CASE WHEN $contacts AND link.times IS NOT NULL
                    THEN CASE WHEN ([] + link.times)[0] = link.time THEN link.times ELSE false END
                    WHEN $timed THEN coalesce(link.time, false) END) AS times
