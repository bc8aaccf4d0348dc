"""The rules of both games, from the deal to the end of a match."""
