"""What Python calls to move one table, or many at once."""
