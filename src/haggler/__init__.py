"""Measure language-model agents by having them negotiate."""
