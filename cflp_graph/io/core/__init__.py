"""Who is in the core: as the user chooses, held against who was recorded."""
