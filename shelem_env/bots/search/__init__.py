"""Looking ahead over sampled deals."""
