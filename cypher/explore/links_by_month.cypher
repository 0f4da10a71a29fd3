// How many new links came in each month?
// Numeric times are read as seconds since 1970 or, when too large for that, since year 0 or as milliseconds.
MATCH (c:Core {dataset: $dataset})-[link:LINK]-(partner)
WHERE link.time IS NOT NULL AND (partner:Fringe OR c.id < partner.id)
WITH partner:Core AS inside,
     date.truncate('month', datetime({epochSeconds: toInteger(
       CASE WHEN link.time > 1e11 THEN link.time / 1000
            WHEN link.time > 5e10 THEN link.time - 62167219200 ELSE link.time END)})) AS month
RETURN left(toString(month), 7) AS month, sum(toInteger(inside)) AS core_core, sum(toInteger(NOT inside)) AS core_fringe
ORDER BY month
