// For each of the nodes $ids, the contacts that it sent and received, and those who only ever wrote to it.
// A contact whose way is unknown counts as received at both ends.
UNWIND $ids AS id
CALL {
  WITH id MATCH (n:Core {dataset: $dataset, id: id}) USING INDEX n:Core(dataset, id) RETURN n
  UNION ALL
  WITH id MATCH (n:Fringe {dataset: $dataset, id: id}) USING INDEX n:Fringe(dataset, id) RETURN n
}
MATCH (n)-[link:LINK]-(other) WHERE (other:Core OR other:Fringe) AND coalesce(other.dataset, '') = $dataset AND other <> n
WITH id, other, link, [] + coalesce(CASE WHEN $directed THEN link.ways END, []) AS ways,
     CASE WHEN startNode(link) = n THEN 1 ELSE 2 END AS out
WITH id, other, size([way IN ways WHERE way IN [out, 3]]) AS sent,
     CASE WHEN size(ways) = 0 THEN size([] + coalesce(link.times, 0)) ELSE size([way IN ways WHERE way <> out]) END AS received
RETURN id, sum(sent), sum(received), collect(CASE WHEN sent = 0 THEN other.id END)
