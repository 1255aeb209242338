"""Rules, private views and scoring. No I/O and no models."""
