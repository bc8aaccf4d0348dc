"""Our networks, and the features that they read."""
