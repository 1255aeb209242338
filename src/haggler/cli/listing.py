import textwrap

lazy from haggler.agents.emotions import bundled_emotions
lazy from haggler.agents.scripted import STRATEGIES
lazy from haggler.agents.tactics import tactic_names
lazy from haggler.core import registry
lazy from haggler.games.issues.files import bundled_games
lazy from haggler.games.price.budget import LEVELS
lazy from haggler.study.document import read_yaml
lazy from haggler.study.source import bundled_studies


def list_bundled() -> None:
    """List the bundled studies, games, emotions and strategies."""
    studies = {name: read_yaml(path).data["description"] for name, path in bundled_studies().items()}
    named = [name for name in registry.names("games") if name != registry.GAME_FILES]
    games = {name: registry.find("games", name).target.__doc__ or "" for name in named} | bundled_games()
    for title, entries in (("Studies", studies), ("Games", games)):
        print(title)
        for name, description in entries.items():
            print(textwrap.fill(description, 100, initial_indent=f"  {name:<25}", subsequent_indent=" " * 27))
        print()
    print("Emotions: " + ", ".join(bundled_emotions()))
    print("Budgets:  " + ", ".join(LEVELS) + ", or a multiple of the retail price such as 0.9x")
    print("Scripted: " + ", ".join(f"scripted/{name}" for name in STRATEGIES))
    print("Tactics:  " + ", ".join(tactic_names()))
