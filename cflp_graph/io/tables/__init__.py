"""What every format shares: unpacking a file, cells, finding the header, and the `Table` that results."""
