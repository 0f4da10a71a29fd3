// A node that an edit has left outside the schema, and what is wrong with it.
CALL {
  CALL {
    MATCH (n:Core {dataset: $dataset}) RETURN n
    UNION ALL
    MATCH (n:Fringe {dataset: $dataset}) RETURN n
    UNION ALL
    MATCH (n:CflpUnlinked {dataset: $dataset}) RETURN n
  }
  // Only text can be compared with text.
  WITH n WHERE (n.id > '') IS NULL OR n.id = ''
  RETURN 'id' AS fault, n
  UNION ALL
  MATCH (n:Core {dataset: $dataset})
  MATCH (twin:Fringe {dataset: $dataset, id: n.id}) USING INDEX twin:Fringe(dataset, id)
  RETURN CASE WHEN twin = n THEN 'labels' ELSE 'twin' END AS fault, n
  UNION ALL
  MATCH (n:CflpUnlinked {dataset: $dataset})
  CALL {
    WITH n MATCH (twin:Core {dataset: $dataset, id: n.id}) RETURN twin
    UNION ALL
    WITH n MATCH (twin:Fringe {dataset: $dataset, id: n.id}) RETURN twin
  }
  RETURN CASE WHEN twin = n THEN 'labels' ELSE 'twin' END AS fault, n
  UNION ALL
  MATCH (n:CflpUnlinked {dataset: $dataset})
  WHERE EXISTS { (n)-[:LINK]-(other:Core|Fringe|CflpUnlinked) WHERE other <> n AND coalesce(other.dataset, '') = $dataset }
  RETURN 'linked' AS fault, n
}
RETURN fault, n.id AS id, labels(n) AS labels, elementId(n) AS element LIMIT 1
