// What the fringe nodes $refs of a prefix add to the induced subgraph: their links to the core before $cutoff.
UNWIND $refs AS ref
MATCH (a) WHERE id(a) = ref
MATCH (a)-[link:LINK]-(b:Core) WHERE $cutoff IS NULL OR link.time < $cutoff
// False stands for a missing time, since collect() drops null.
RETURN collect(ref) AS sources, collect(id(b)) AS targets,
       collect(CASE WHEN $contacts THEN coalesce(link.times, link.time, false)
                    WHEN $timed THEN coalesce(link.time, false) END) AS times
