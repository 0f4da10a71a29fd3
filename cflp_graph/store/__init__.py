"""The only code that speaks Bolt: it runs the files of cypher/, and takes and gives arrays."""
