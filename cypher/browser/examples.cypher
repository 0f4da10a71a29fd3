// A value for each parameter of the saved queries: the dataset last opened or predicted for, or else the
// first, two members and two teams.
// Browser reads this itself, and takes no comment below this one, no semicolon and no backslash.
WITH COLLECT {
  MATCH (d:CflpDataset) WHERE NOT d.state IN ['creating', 'dropping']
  OPTIONAL MATCH (d)-[:HAS_RUN]->(r:CflpRun {kind: 'predict'}) WHERE r.group IS NULL
  UNWIND [r.created, d.opened] AS time
  WITH d, max(time) AS used
  RETURN d.name ORDER BY used IS NULL, used DESC, d.name
}[0] AS dataset
WITH dataset, COLLECT {
  MATCH (c:Core {dataset: dataset}) RETURN c.id ORDER BY COUNT { (c)-[:LINK]-() } DESC, c.id LIMIT 2
} AS members, COLLECT {
  MATCH (c:Core {dataset: dataset}) WHERE c.dept IS NOT NULL RETURN DISTINCT c.dept AS team ORDER BY team LIMIT 2
} AS teams
RETURN dataset, members[0] AS node, members[1] AS other, members[1] AS to, teams[0] AS team, teams[-1] AS other_team,
       20 AS limit, null AS since, null AS at, null AS run, null AS pairs, null AS cutoff, null AS by
