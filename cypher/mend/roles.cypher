// Leave every node one role: Core before Fringe, and Fringe for a CflpUnlinked node that has a link.
CALL {
  MATCH (n:Core {dataset: $dataset}) WHERE n:Fringe OR n:CflpUnlinked RETURN n
  UNION
  MATCH (n:CflpUnlinked {dataset: $dataset})
  WHERE n:Fringe OR EXISTS { (n)-[:LINK]-(other:Core|Fringe|CflpUnlinked {dataset: $dataset}) WHERE other <> n }
  RETURN n
}
CALL {
  WITH n
  REMOVE n:Fringe:CflpUnlinked
  WITH n WHERE NOT n:Core
  SET n:Fringe
} IN TRANSACTIONS
RETURN count(*) AS mended
