"""The issue game: two sides must agree on one option for every issue."""
