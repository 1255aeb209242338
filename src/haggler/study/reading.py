"""The settings that decide how transcripts are read and scored, and that leave play as it is."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

from haggler.core import registry
from haggler.core.code import their_traceback
from haggler.core.metric import Metric, Shown
from haggler.errors import NegotiationError
from haggler.readers.judge import Judge, JudgeSettings
from haggler.readers.referee import Referee, make_referee
from haggler.readers.settings import RefereeSettings
from haggler.study.players import located
from haggler.study.schema import validate
from haggler.study.source import Given


class OwnMetrics(NamedTuple):
    metrics: tuple[Metric, ...] = ()
    fingerprints: tuple[object, ...] = ()
    """Each one's name, definition and code."""
    judges: tuple[Judge, ...] = ()


def referee_from(given: Mapping[str, Given], default: str | None = None) -> Referee:
    """`given` is a study's `referee` group, and `default` the model to use if it names none."""
    if place := given.get("model"):
        given = {**given, "model": located(place)}
    settings = validate(RefereeSettings, given)
    settings = settings.model_copy(update={"model": settings.model or default})
    if (place := place or given.get("mode")) is None:
        return make_referee(settings, Path())
    with place.blamed():
        return make_referee(settings, place.base)


def own_metrics(given: Given | None) -> OwnMetrics:
    """`given` is a study's `metrics`: for each name, a question, or a reference to a function, `Metric` or question."""
    metrics: list[Metric] = []
    fingerprints, judges = [], []
    for name, place in ((name, given.at(name)) for name in given.value or {}) if given else ():
        with place.blamed():
            if not re.fullmatch(r"[^\W\d_]\w{0,59}", name):
                raise ValueError("a metric's name is made of letters, digits and _, and starts with a letter.")
            inline = isinstance(place.value, dict)
            target, fingerprint = (
                (place.value, "") if inline else registry.find("metrics", str(place.value), place.base)
            )
            fingerprints.append((name, place.value, fingerprint))
            if isinstance(target, dict):
                place = replace(place, value=target)
                judges.append(judge := Judge(name, validate(JudgeSettings, {key: place.at(key) for key in target})))
                metrics += judge.metrics()
            elif isinstance(target, Metric):
                metrics.append(replace(target, name=name))
            elif callable(target):
                label = name.replace("_", " ").capitalize()
                compute = partial(_measured, name, target)
                metrics.append(Metric(name, label, compute, object, "number", bounded=False, noun=f"metric {name}"))
            else:
                raise ValueError("a metric is a function that takes `(negotiation)`.")
    return OwnMetrics(tuple(metrics), tuple(fingerprints), tuple(judges))


def stored_judges(metrics: Mapping[str, object]) -> Iterator[Judge]:
    """Those among a stored study's `metrics` that can be had without running its code."""
    for name, given in metrics.items():
        if isinstance(given, str) and registry.is_bundled("metrics", given):
            given = registry.find("metrics", given).target
        if isinstance(given, dict):
            yield Judge(name, JudgeSettings.model_validate(given))


def _measured(name: str, compute: Callable[[Any], Any], negotiation: object) -> object:
    """The value of a user's function, as a column can hold it."""
    try:
        result = compute(negotiation)
    except Exception as error:
        raise NegotiationError("metric", f"{name} failed. {their_traceback(error)}") from None
    value, evidence = result if isinstance(result, Shown) else (result, ())
    value = value.item() if hasattr(value, "item") else value  # NumPy's scalars.
    if not isinstance(value, Real | None):
        raise NegotiationError("metric", f"{name} returned {type(value).__name__}. Return a number, a bool or None.")
    return Shown(value if value == value else None, evidence)
