// Run with the label in place of Core.
MATCH (n) WHERE id(n) = $ref
SET n:Core
