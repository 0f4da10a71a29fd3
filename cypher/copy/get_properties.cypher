// Follows read_nodes or read_relationships.
// Dates and times travel as text or numbers, because Python's hold fewer years and zones than Neo4j's.
WITH original, identity, [key IN keys(original) WHERE CASE
  // The usual types first, since naming a type is slow.
  WHEN original[key] IS :: STRING | INTEGER | FLOAT | BOOLEAN | LIST<INTEGER> | LIST<FLOAT> THEN false
  ELSE valueType(original[key]) =~ '.*(DATE|TIME).*'
END] AS temporal
RETURN identity,
       [key IN keys(original) WHERE NOT key IN temporal | [key, original[key]]],
       [key IN temporal | [key, valueType(original[key]), [value IN [] + original[key] | CASE
         WHEN value IS :: ZONED DATETIME THEN [value.epochSeconds, value.nanosecond, value.timezone]
         ELSE toString(value)
       END]]]
