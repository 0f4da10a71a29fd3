// Every link that leaves the nodes $refs, as columns.
UNWIND $refs AS ref
MATCH (a) WHERE id(a) = ref
MATCH (a)-[link:LINK]->(b)
// False stands for a missing time, since collect() drops null, and for times that do not start with it.
RETURN collect(ref) AS sources, collect(id(b)) AS targets,
       collect(CASE WHEN $contacts AND link.times IS NOT NULL
                    THEN CASE WHEN ([] + link.times)[0] = link.time THEN link.times ELSE false END
                    WHEN $timed THEN coalesce(link.time, false) END) AS times
