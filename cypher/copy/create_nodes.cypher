// Goes on with set_properties.
UNWIND $rows AS row
WITH row[0] AS original, row[1] AS labels, row[2] AS plain, row[3] AS temporal
CREATE (created:$(labels))
