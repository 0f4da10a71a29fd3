// Goes on with get_properties.
MATCH (a)-[original]->(b)
WITH original, [id(a), id(b), type(original)] AS identity
