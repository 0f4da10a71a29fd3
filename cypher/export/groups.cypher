// The group of each of the nodes $refs, or '' for a node that has none.
UNWIND $refs AS ref
MATCH (n) WHERE id(n) = ref
RETURN collect(coalesce(toStringOrNull(n[$by]), ''))
