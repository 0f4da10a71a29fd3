// Opens a writer's transaction. The record is locked first, so the writer cannot change after the check.
MATCH (d:CflpDataset {name: $dataset})
SET d.busy = true REMOVE d.busy
WITH d WHERE d.writer = $writer
RETURN count(d)
