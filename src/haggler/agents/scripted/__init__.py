"""Negotiators that follow a fixed strategy and speak ordinary sentences."""
