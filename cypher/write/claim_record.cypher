// Writing to the record waits for a dead writer's last batch, and shuts out any later one.
MATCH (d:CflpDataset {name: $dataset})
WHERE d.format <= $format
SET d.writer = $writer
