// The group of each of the nodes $refs, or '' for a node that has none. False stands for a list.
UNWIND $refs AS ref
MATCH (n) WHERE id(n) = ref
RETURN collect(coalesce(toStringOrNull(n[$by]), CASE WHEN n[$by] IS :: LIST<ANY> NOT NULL THEN false ELSE '' END))
