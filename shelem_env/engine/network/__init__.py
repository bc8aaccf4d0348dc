"""Our own networks, run straight from what a seat knows."""
