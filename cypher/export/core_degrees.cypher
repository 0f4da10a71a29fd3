// The members, and the ends of links that they hold. No link's properties are read.
MATCH (n:Core {dataset: $dataset})
RETURN count(n), sum(COUNT { (n)-[:LINK]-() })
