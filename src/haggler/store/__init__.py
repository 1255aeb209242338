"""One SQLite file that holds everything a run said and spent."""
