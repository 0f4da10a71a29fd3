// Ends are found as in create_links. A link of the overall list has no owner.
UNWIND range(0, size($source) - 1) AS i
MATCH (a) WHERE id(a) = $source[i] AND a.dataset = $dataset
MATCH (b) WHERE id(b) = $target[i] AND b.dataset = $dataset
CREATE (a)-[:PREDICTED {
  rank: $rank[i],
  score: CASE WHEN NOT isNaN($score[i]) THEN $score[i] END,
  probability: CASE WHEN NOT isNaN($probability[i]) THEN $probability[i] END,
  usual: $usual[i],
  expected: $expected[i],
  run: $run,
  scope: $scope,
  pairs: $pairs,
  owner: CASE WHEN $owned THEN a.id END
}]->(b)
