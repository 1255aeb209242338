"""Whoever speaks for a side: a model, a script, a user's code or a person."""
