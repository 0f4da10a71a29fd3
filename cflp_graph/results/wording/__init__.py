"""The words that several results, or a result and the report, have in common."""
