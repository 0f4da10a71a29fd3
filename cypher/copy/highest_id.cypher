MATCH (n) RETURN coalesce(max(id(n)), 0)
