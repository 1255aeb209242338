"""Why an issue game came out as it did, and what it could have given."""

import math
from typing import cast

from haggler.core.events import Terms
from haggler.games.issues.rules import IssueRules
from haggler.report import wording
from haggler.report.replay import Explanation, Replay, last_offers, why_unknown
from haggler.report.replay import explanation as plain_explanation


def explanation(replay: Replay) -> Explanation:
    """A deal rests on the last notes, so it may differ from what was said."""
    game, result, describe = cast(IssueRules, replay.game), replay.result, replay.public.describe
    if not replay.messages:
        return Explanation()
    notes = {note.actor: note for note in replay.notes}
    if result["outcome"] == "unknown":
        texts = [*notes.values(), *(each for each in replay.messages if each.actor not in notes)]
        return why_unknown(replay, sorted(texts, key=lambda each: each.turn))
    offers = {each.actor: (each, terms) for each, terms in game.offers(replay.messages) if each.audience is None}
    stated, said = result.get("stated_agreement"), [message for message, _ in offers.values()]
    last = last_offers(
        replay.public, {side: terms for side, (_, terms) in offers.items() if None not in terms.values()}
    )
    if result["outcome"] == "deal":
        terms = describe(replay.terms)
        if stated:
            closed = "closed the deal" if result.get("hard_agreement") else "did not all close it in so many words"
            return Explanation(f"The sides agreed in public on {terms}, and {closed}.", said)
        public = (
            "In public the sides never agreed." if stated is False else "What they said in public is partly unread."
        )
        start = "Only the private notes match" if stated is False else "The private notes match"
        return Explanation(f"{start}, on {terms}. {public}{last}", list(notes.values()))
    if stated and notes:
        kept = {side: describe(note.move.terms) or "nothing" for side, note in notes.items() if note.move}
        told = wording.listing([f"{wording.the(side)} accepts {terms}" for side, terms in kept.items()])
        text = f"The sides agreed in public, but it is no deal, because their last private notes differ: {told}."
        return Explanation(text, list(notes.values()))
    if result["outcome"] == "reject" and not any(each.move and each.move.act == "leave" for each in replay.messages):
        return Explanation(f"The sides closed the talks, but on different terms.{last}", said)
    return plain_explanation(replay)


def agreements(replay: Replay) -> dict[str, str]:
    """The one reached beside the best, each with what it is worth."""
    game = cast(IssueRules, replay.game)
    told = {"Agreement reached": _with_worth(game, replay.terms)} if replay.terms else {}
    if game.weights and any(len(set(own)) > 1 for own in game.weights):
        ratios = (f"{wording.words(side)} {game.columns()[f'{side}_weights']}" for side in game.voters)
        told["Weights of the issues"] = ", ".join(ratios)
    if best := game.best_agreement():
        as_good = replay.terms and math.isclose(_gains(game, replay.terms), _gains(game, best))
        told["Best agreement for all"] = "the one reached" if as_good else _with_worth(game, best)
    return told


def _gains(game: IssueRules, terms: Terms) -> float:
    return math.prod(max(game.utility(side, terms) - game.reservation(side), 0) for side in game.voters)


def _with_worth(game: IssueRules, terms: Terms) -> str:
    points = {side: f"{round(100 * game.utility(side, terms), 1):g}" for side in game.voters}
    if len(shared := set(points.values())) == 1:
        return f"{game.public.describe(terms)} (a tie, at {shared.pop()} points of 100 each)"
    worth = ", ".join(f"{wording.words(side)} {each}" for side, each in points.items())
    return f"{game.public.describe(terms)} (points of 100: {worth})"
