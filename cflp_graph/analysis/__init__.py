"""Arrays in, results out. Nothing here imports a driver, reads a file or prints."""
