// How many new links came in each month?
// Plain numbers have a month only if they all read as YYYYMMDD, or all count from a usual origin and end between 1990
// and next year. Otherwise the month is null.
MATCH (d:CflpDataset {name: $dataset})
CALL {
  MATCH (c:Core {dataset: $dataset})-[link:LINK]-(partner:Core|Fringe {dataset: $dataset}) WHERE partner <> c
  WITH link.time AS time
  RETURN min(time) AS earliest, max(time) AS latest,
         min(19000000 < time < 21000000 AND 1 <= time % 100 < 32 AND 100 < time % 10000 < 1300) AS compact
}
// Seconds, milliseconds, microseconds or nanoseconds since 1970, or seconds since the dataset's epoch.
WITH compact AND NOT d.dates AS compact, CASE WHEN d.dates THEN {ticks: 1, origin: 0}
  WHEN d.epoch IS NOT NULL THEN {ticks: 1, origin: -toInteger(d.epoch)} ELSE head([
  clock IN [{ticks: 1, origin: 0}, {ticks: 1000, origin: 0}, {ticks: 1000000, origin: 0},
            {ticks: 1000000000, origin: 0}]
  WHERE earliest / clock.ticks - clock.origin >= datetime('1973').epochSeconds
    AND datetime('1990').epochSeconds <= latest / clock.ticks - clock.origin
    AND latest / clock.ticks - clock.origin <= (datetime() + duration('P1Y')).epochSeconds
]) END AS clock
MATCH (c:Core {dataset: $dataset})-[link:LINK]-(partner:Core|Fringe {dataset: $dataset})
WHERE partner:Fringe OR c.id < partner.id
WITH partner:Core AS inside, CASE
  WHEN compact THEN date({year: toInteger(link.time) / 10000, month: toInteger(link.time) / 100 % 100})
  WHEN clock IS NOT NULL THEN date(datetime({epochSeconds: toInteger(floor(link.time / clock.ticks)) - clock.origin}))
END AS day
RETURN left(toString(day), 7) AS month, sum(toInteger(inside)) AS core_core, sum(toInteger(NOT inside)) AS core_fringe
ORDER BY month
