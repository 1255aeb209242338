"""The store's format, as ordered migrations. A released one is never edited; `docs/store.md` explains the tables."""

import sqlite3
from pathlib import Path

from haggler.errors import InputError

FILE = "run.db"

MIGRATIONS = {
    "first format": """
        CREATE TABLE about (json TEXT NOT NULL);
        CREATE TABLE conditions (
            n INTEGER PRIMARY KEY, digest TEXT NOT NULL UNIQUE, columns TEXT NOT NULL, rules TEXT NOT NULL,
            current INTEGER NOT NULL
        );
        CREATE TABLE items (
            n INTEGER PRIMARY KEY, digest TEXT NOT NULL UNIQUE, columns TEXT NOT NULL, product TEXT NOT NULL,
            budget REAL, current INTEGER NOT NULL
        );
        CREATE TABLE negotiations (
            n INTEGER PRIMARY KEY, id TEXT NOT NULL, item INTEGER NOT NULL REFERENCES items,
            condition INTEGER NOT NULL REFERENCES conditions, repeat INTEGER NOT NULL, outcome TEXT,
            UNIQUE (item, condition, repeat)
        );
        CREATE INDEX negotiations_by_id ON negotiations (id);
        CREATE TABLE messages (
            negotiation INTEGER NOT NULL REFERENCES negotiations, turn INTEGER NOT NULL, kind TEXT NOT NULL,
            side TEXT NOT NULL, round INTEGER NOT NULL, text TEXT NOT NULL, reasoning TEXT
        );
        CREATE INDEX messages_by_negotiation ON messages (negotiation);
        CREATE TABLE answers (
            negotiation INTEGER NOT NULL REFERENCES negotiations, step TEXT NOT NULL, text TEXT NOT NULL
        );
        CREATE INDEX answers_by_negotiation ON answers (negotiation);
        CREATE TABLE calls (
            negotiation INTEGER NOT NULL REFERENCES negotiations, step TEXT NOT NULL, model TEXT NOT NULL,
            input_tokens INTEGER, cached_tokens INTEGER, output_tokens INTEGER, cost REAL, ceiling REAL,
            seconds REAL NOT NULL, settings TEXT NOT NULL
        );
        CREATE INDEX calls_by_negotiation ON calls (negotiation);
        CREATE TABLE spending (
            model TEXT NOT NULL, purpose TEXT NOT NULL, calls INTEGER NOT NULL, unpriced INTEGER NOT NULL,
            input_tokens INTEGER, cached_tokens INTEGER, output_tokens INTEGER, cost REAL NOT NULL,
            PRIMARY KEY (model, purpose)
        );
        CREATE TABLE results (negotiation INTEGER PRIMARY KEY REFERENCES negotiations, columns TEXT NOT NULL);
        CREATE TABLE verdicts (negotiation INTEGER PRIMARY KEY REFERENCES negotiations, packed BLOB NOT NULL);
        CREATE TABLE result_types (name TEXT NOT NULL, type TEXT NOT NULL, UNIQUE (name, type));
        CREATE TABLE labels (
            negotiation INTEGER NOT NULL REFERENCES negotiations, labeller TEXT NOT NULL, question TEXT NOT NULL,
            expected TEXT NOT NULL, given TEXT NOT NULL, PRIMARY KEY (negotiation, labeller, question)
        );
        CREATE VIEW current AS SELECT * FROM negotiations
            WHERE +item IN (SELECT n FROM items WHERE current)
            AND +condition IN (SELECT n FROM conditions WHERE current)
            AND repeat < (SELECT json_extract(json, '$.repeats') FROM about);
    """,
}


def connect(folder: Path, *, write: bool = False) -> sqlite3.Connection:
    """Opens the store in `folder`. Only a writer creates or migrates it."""
    path = folder / FILE
    if not write and not path.is_file():
        raise InputError(f"{folder} holds no run ({FILE} is missing). Give a folder made by `haggler run`.")
    try:
        address = f"{path.resolve().as_uri()}?mode={'rwc' if write else 'ro'}"
        db = sqlite3.connect(address, uri=True, timeout=30, check_same_thread=False)
        version = db.execute("PRAGMA user_version").fetchone()[0]
    except sqlite3.DatabaseError as error:
        raise InputError(f"Cannot open {path} as a run ({error}). Give another folder.") from None
    if version > len(MIGRATIONS):
        db.close()
        raise InputError(f"{path} was written by a newer Haggler (format {version}). Upgrade Haggler to open it.")
    if write:
        # A commit then outlives the process without an fsync. A power cut can lose the last ones, never the file.
        db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 4000")
        for number, script in enumerate(list(MIGRATIONS.values())[version:], version + 1):
            db.executescript(f"BEGIN; {script}; PRAGMA user_version = {number}; COMMIT")
    elif not version or not db.execute("SELECT 1 FROM about").fetchone():
        db.close()
        raise InputError(f"The run in {folder} has not started. Run its study again.")
    return db
