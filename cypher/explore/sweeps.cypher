// What did the saved sweeps find, dataset beside dataset?
MATCH (d:CflpDataset)-[:HAS_RUN]->(r:CflpRun {kind: 'sweep'})
RETURN d.name AS name, r.run AS run, r.score AS score, r.order AS ordering, r.accuracy_none AS no_fringe,
       r.accuracy_all AS all_fringe, r.recommended_d AS recommended_d, r.verdict AS verdict
ORDER BY score, ordering, name, r.created
