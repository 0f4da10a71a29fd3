// Goes on with set_properties.
UNWIND $rows AS row
MATCH (a) WHERE id(a) = row[0]
MATCH (b) WHERE id(b) = row[1]
WITH a, b, row[2] AS type, row[3] AS plain, row[4] AS temporal
CREATE (a)-[created:$(type)]->(b)
