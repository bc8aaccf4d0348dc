"""What both trainers share: a run's folder, its life, and the hardware under it."""
