// Goes on with get_properties.
MATCH (original)
WITH original, [id(original), labels(original)] AS identity
