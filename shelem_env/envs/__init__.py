"""The PettingZoo environments, the batched one, and their rendering."""
