// Goes into the user's query. It keeps the rows in which none of cflp_ends is a node that the toolkit stored.
WHERE none(cflp_end IN cflp_ends WHERE cflp_end IS NOT NULL AND (
  cflp_end:CflpDataset OR ((cflp_end:Core OR cflp_end:Fringe) AND EXISTS {
    MATCH (cflp_record:CflpDataset)
    WHERE cflp_end.dataset = cflp_record.name OR cflp_end.dataset STARTS WITH cflp_record.name + '\u0000'
  })
))
