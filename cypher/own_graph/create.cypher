// The element ids were found in this same transaction.
UNWIND range(0, size($source) - 1) AS i
MATCH (a) WHERE elementId(a) = $source[i]
MATCH (b) WHERE elementId(b) = $target[i]
CREATE (a)-[:PREDICTED {
  written_by: $writer,
  dataset: $dataset,
  run: $run,
  pairs: $pairs,
  owner: $owner[i],
  scope: $scope,
  rank: $rank[i],
  usual: $usual[i],
  expected: $expected[i],
  score: CASE WHEN NOT isNaN($score[i]) THEN $score[i] END,
  probability: CASE WHEN NOT isNaN($probability[i]) THEN $probability[i] END
}]->(b)
RETURN count(*)
