// Run once for each role, with its label in place of Core.
MATCH (n:Core {dataset: $dataset}) RETURN count(n)
