"""The meanings of a report's terms, which go with whatever uses them."""

import re
from dataclasses import replace

from haggler.analysis.dataset import Dataset
from haggler.report.chart import Chart
from haggler.report.table import Table

_COLUMNS = {
    "case": ("Case", "one of the named variants that the study plays"),
    "game": ("Game", "its issues and, in brackets, how much each side weighs them, if not equally"),
    "game_type": ("Game type", "competitive if what one side gains the other loses, and cooperative otherwise"),
    "budget_level": (
        "Budget",
        "the most that the buyer may pay. High is 120% of retail, mid halfway from cost to retail, and low 80% of cost",
    ),
}


class Glossary:
    def __init__(self, *runs: Dataset) -> None:
        self._entries: dict[str, tuple[re.Pattern[str], str]] = {}
        for data in runs:
            own = (of for of in data.defined if of.meaning)
            entries = [([of.label, *filter(None, [of.noun])], of.meaning) for of in own]
            entries += [([term], meaning) for name, (term, meaning) in _COLUMNS.items() if name in data.factors]
            for names, meaning in entries:
                uses = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, names))})(?!\w)", re.IGNORECASE)
                self._entries.setdefault(names[0], (uses, meaning))

    def terms_in(self, *texts: str) -> dict[str, str]:
        """In the order of their first use."""
        text = "\n".join(texts)
        places = {term: found.start() for term, (uses, _) in self._entries.items() if (found := uses.search(text))}
        return {term: self._entries[term][1] for term in sorted(places, key=places.__getitem__)}

    def explained[Named: Table | Chart](self, item: Named) -> Named:
        if isinstance(item, Table):
            # Only a table with a row for each metric has terms on its left. In any other, that is the run's own text.
            left = [item.header.index("Metric")] if "Metric" in item.header[: item.stubs] else []
            texts = [*item.header, *(row[column].text for column in left for row in item.rows), *item.notes]
        else:
            texts = [item.note, *_titles(item.spec)]
        return replace(item, terms=self.terms_in(item.title, *texts))


def _titles(spec: object) -> list[str]:
    """Of a chart's axes and panels."""
    if isinstance(spec, dict):
        inner = [title for key, value in spec.items() if key not in ("data", "title") for title in _titles(value)]
        return [str(spec["title"]), *inner] if spec.get("title") else inner
    return [title for each in spec for title in _titles(each)] if isinstance(spec, list) else []
