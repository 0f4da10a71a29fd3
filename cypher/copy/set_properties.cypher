// Follows create_nodes or create_relationships. Each of `temporal` is a key, its type, and its values.
SET created = plain
FOREACH (property IN temporal |
  FOREACH (values IN [[value IN property[2] | CASE
    WHEN property[1] CONTAINS 'ZONED DATETIME'
      THEN datetime({epochSeconds: value[0], nanosecond: value[1], timezone: value[2]})
    WHEN property[1] CONTAINS 'LOCAL DATETIME' THEN localdatetime(value)
    WHEN property[1] CONTAINS 'ZONED TIME' THEN time(value)
    WHEN property[1] CONTAINS 'LOCAL TIME' THEN localtime(value)
    ELSE date(value)
  END]] |
    SET created[property[0]] = CASE WHEN property[1] STARTS WITH 'LIST' THEN values ELSE values[0] END))
