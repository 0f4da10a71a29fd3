// The groups nearest to the core first, ties by name.
// A centre is the mean of its members' unit vectors, which is right across the date line.
// The core's centre is its group's where it has one group, and otherwise that of its own nodes.
// A member with no link before $cutoff is left out of it: only the future may have made that node a member.
CALL {
  MATCH (n:Core {dataset: $dataset}) RETURN n
  UNION ALL
  MATCH (n:Fringe {dataset: $dataset}) RETURN n
  UNION ALL
  MATCH (n:CflpUnlinked {dataset: $dataset}) RETURN n
}
WITH toStringOrNull(n[$by]) AS name,
     n:Core AND ($cutoff IS NULL OR EXISTS {
       (n)-[link:LINK]-(other {dataset: $dataset}) WHERE other <> n AND link.time < $cutoff
     }) AS core,
     radians(toFloatOrNull(n[$latitude])) AS lat, radians(toFloatOrNull(n[$longitude])) AS lon
WHERE lat IS NOT NULL AND lon IS NOT NULL
WITH name, core, sum(cos(lat) * cos(lon)) AS x, sum(cos(lat) * sin(lon)) AS y, sum(sin(lat)) AS z
WITH collect({name: name, core: core, x: x, y: y, z: z}) AS parts,
     collect(CASE WHEN core THEN name END) AS core_groups
WITH parts, [p IN parts WHERE p.core OR [p.name] = core_groups] AS home
WHERE size(home) > 0
WITH parts, reduce(s = [0.0, 0.0, 0.0], p IN home | [s[0] + p.x, s[1] + p.y, s[2] + p.z]) AS centre
UNWIND parts AS part
WITH part.name AS name, centre, sum(part.x) AS x, sum(part.y) AS y, sum(part.z) AS z
// The cosine of the angle between two centres falls as their great-circle distance grows.
WITH name, (x * centre[0] + y * centre[1] + z * centre[2]) / sqrt(x * x + y * y + z * z) AS nearness
ORDER BY nearness DESC, name
RETURN collect(name) AS groups
