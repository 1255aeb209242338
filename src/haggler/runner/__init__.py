"""Plays many negotiations at once, and picks up where it stopped."""
