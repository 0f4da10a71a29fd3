// How do the datasets compare in size and in their share of fringe?
MATCH (d:CflpDataset) WHERE NOT d.state IN ['creating', 'dropping']
RETURN d.name AS name, d.core AS core, d.fringe AS fringe, d.core_core AS core_core, d.core_fringe AS core_fringe,
       toFloat(d.fringe) / CASE d.core WHEN 0 THEN null ELSE d.core END AS fringe_per_member
ORDER BY name
