"""Sampling the unseen cards, and playing them out."""
