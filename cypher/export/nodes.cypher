// A page of nodes, run once for each role with its label in place of Core.
// Ordering by the whole key lets the index serve the page. The values of the properties $unread are never fetched.
MATCH (n:Core) USING INDEX n:Core(dataset, id)
WHERE n.dataset = $dataset AND n.id > $after
WITH n ORDER BY n.dataset, n.id LIMIT $limit
RETURN collect(n.id) AS ids, collect(id(n)) AS refs,
       collect(CASE WHEN $unread IS NULL THEN null
                    WHEN $unread = [] THEN properties(n)
                    ELSE [key IN keys(n) | [key, CASE WHEN key IN $unread THEN true ELSE n[key] END]] END) AS attributes
