// The end of each query that reads links: its rows of `source`, `target` and `link`, as columns.
// False stands for a missing time, since collect() drops null, and for times that do not start with it.
// Likewise, [-1] stands for ways that are no list of integers.
// The list of one item reads `times` once: each mention of the property would fetch it from the store again.
RETURN collect(source) AS sources, collect(target) AS targets,
       collect(CASE WHEN $contacts
                    THEN [times IN [link.times] | CASE WHEN times IS NULL THEN coalesce(link.time, false)
                                                       WHEN ([] + times)[0] = link.time THEN times
                                                       ELSE false END][0]
                    WHEN $timed THEN coalesce(link.time, false) END) AS times,
       collect(CASE WHEN $directed
                    THEN [ways IN [coalesce(link.ways, [])] | CASE WHEN ways IS :: LIST<INTEGER> THEN ways ELSE [-1] END][0]
               END) AS ways
