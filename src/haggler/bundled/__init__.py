"""Studies, games, emotions, prompts and the catalogue, as data."""

from pathlib import Path

FOLDER = Path(__file__).parent
