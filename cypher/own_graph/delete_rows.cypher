// What a run wrote back for some of its rows, each given as its rank and its owner, or '' in the overall list.
MATCH ()-[p:PREDICTED]->()
WHERE p.written_by = $writer AND p.dataset = $dataset AND p.run = $run
  AND [p.rank, coalesce(p.owner, '')] IN $rows
DELETE p
