// One pass over the label, or an index if the user has one. IN looks values up in a hash set.
// A name that is safe between backticks takes the place of % or of [$property].
MATCH (n:%)
WHERE n[$property] IN $values AND $label IN labels(n)
  AND NOT ((n:Core OR n:Fringe) AND coalesce(n.dataset IN $datasets, false))
RETURN collect([n[$property], elementId(n)])
