"""Estimates and intervals over frames of negotiations."""
