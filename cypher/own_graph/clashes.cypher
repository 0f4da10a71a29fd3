// The end of a query whose rows have `ends`: an id and the labels of its node, for each end of a link.
UNWIND ends AS end
WITH toStringOrNull(end[0]) AS id, collect(DISTINCT end[1]) AS kinds
WHERE id IS NOT NULL AND size(kinds) > 1
UNWIND kinds AS one
UNWIND kinds AS other
WITH id, one, other WHERE one < other AND none(label IN one WHERE label IN other)
RETURN count(DISTINCT id), min([id, one, other])
