// What a dataset wrote back: all of it, that of one kind of pairs, or one node's or scope's list of that kind.
MATCH (a)-[p:PREDICTED]->()
WHERE p.written_by = $writer AND p.dataset = $dataset
  AND ($pairs IS NULL OR p.pairs = $pairs)
  AND ($scope IS NULL OR p.scope = $scope)
  AND ($owner IS NULL OR p.owner = $owner OR (p.owner IS NOT NULL AND elementId(a) = $element))
DELETE p
RETURN count(*)
