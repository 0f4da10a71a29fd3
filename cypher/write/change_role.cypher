// Give nodes that exist under any role the role $role.
UNWIND $ids AS id
CALL {
  WITH id MATCH (n:Core {dataset: $dataset, id: id}) WHERE $role <> 'Core' RETURN n
  UNION ALL
  WITH id MATCH (n:Fringe {dataset: $dataset, id: id}) WHERE $role <> 'Fringe' RETURN n
  UNION ALL
  WITH id MATCH (n:CflpUnlinked {dataset: $dataset, id: id}) WHERE $role <> 'CflpUnlinked' RETURN n
}
REMOVE n:Core:Fringe:CflpUnlinked
FOREACH (_ IN CASE $role WHEN 'Core' THEN [1] END | SET n:Core)
FOREACH (_ IN CASE $role WHEN 'Fringe' THEN [1] END | SET n:Fringe)
FOREACH (_ IN CASE $role WHEN 'CflpUnlinked' THEN [1] END | SET n:CflpUnlinked)
