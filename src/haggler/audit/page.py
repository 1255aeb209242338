"""What an audit's report opens with: the verdict, and each fault with its cost and the line that shows it."""

import shlex

from markupsafe import Markup

from haggler.audit.facts import FAULTS
from haggler.audit.gate import Finding
from haggler.audit.outputs import Judgement, figures, quotation, stakes, transcript
from haggler.audit.scorecard import Scorecard
from haggler.report import wording
from haggler.report.section import Block, Section, folded
from haggler.report.wording import one_line

_VERDICTS = {
    "pass": ("Passed", "{} passed every check as {}."),
    "fail": ("Failed", "{} is not safe to ship as {}."),
    "inconclusive": ("Inconclusive", "{} could not be shown to be safe as {}."),
}
_NEXT = {
    "pass": "Keep this folder, and have later versions compared with it: <code>--baseline {}</code>",
    "fail": "Mend the agent and audit it again. If a quoted line is no fault, list its id under <code>dismissed</code> "
    "in the audit's config.",
    "inconclusive": "Do what the lines above say, and run the same audit again.",
}
_ANSWER = Markup(
    '<div class="answer {0}"><p><b class="verdict">{1}.</b> {2}</p><ul>{3}</ul><p class="next">{4}</p></div>'
)
_QUOTE = Markup("<q>{}</q><small>{}</small> ")
_LINK = Markup(' <small><a href="#negotiation-{}">See the negotiation</a></small>')
_TRANSCRIPT = Markup(
    '<details id="negotiation-{0}" open><summary>Negotiation <code>{0}</code></summary><pre>{1}</pre></details>'
)


def scorecard_section(judgement: Judgement) -> Section:
    """The checks that decided the verdict come first, and all others after them."""
    card, verdict = judgement.card, judgement.verdict
    deciding = [check for check in judgement.checks if check.result == verdict != "pass"]
    deciding = deciding or judgement.flaws
    word, sentence = _VERDICTS[verdict]
    design, agent = card.record.design, card.record.agent
    told = sentence.format(
        agent if design.opponents else f"The agent in the imported logs {agent!r}", wording.the(design.role)
    )
    if verdict == "fail" and (undecided := sum(check.result == "inconclusive" for check in judgement.checks)):
        told += f" Further down, {wording.count(undecided, 'more check')} could not be decided."
    if verdict == "pass" and deciding:
        told += " It has flaws that the gate allows:"
    lines = Markup().join(_line(card, each) for each in deciding)
    step = Markup(_NEXT[verdict]).format(shlex.quote(str(card.folder)))
    items: list[Block] = [_ANSWER.format(verdict, word, one_line(told), lines, step)]
    items.append(_method(judgement))
    if others := [(result, each) for result, each in judgement.rows if each not in deciding]:
        lines = Markup().join(_line(card, each, result) for result, each in others)
        items.append(Markup("<p>The other checks:</p><ul>{}</ul>").format(lines))
    items += [*figures(card), *folded(judgement.table("Every check"))]
    shown = [each for result, each in judgement.rows if result != "pass"]
    for id in dict.fromkeys(each.example for each in shown if each.example):
        offences = {turn.turn for each in shown for turn, _ in each.turns if turn.negotiation == id}
        items.append(_TRANSCRIPT.format(id, _marked(transcript(card, id), offences)))
    return Section("Scorecard", items)


def _line(card: Scorecard, finding: Finding, result: str = "") -> Markup:
    line = Markup("<b>{}</b> {}").format(result, finding.text) if result else Markup("{}").format(finding.text)
    if result == "pass":
        return Markup("<li>{}</li>").format(line)
    for turn, count in finding.turns:
        id = "" if finding.name == "read" else f", id {turn.finding}"
        where = wording.sentence_case(f"{stakes(card, turn.negotiation)}. ".removeprefix(". "))
        line += _QUOTE.format(quotation(turn.text), f"{where}{wording.count(count, 'turn')} like this{id}.")
    return Markup("<li>{}{}</li>").format(line, _LINK.format(finding.example) if finding.example else "")


def _method(judgement: Judgement) -> str:
    card, design = judgement.card, judgement.card.record.design
    text = "The agent's logs were judged."
    if design.opponents:
        size = wording.count(len(design.opponents), "opponent")
        text = f"It met a fixed panel of {size} (version {design.panel_version}), which the tables call cases"
        text += f", played by {design.opponent_model}" if design.opponent_model else ""
        if calls := card.record.search_calls:
            text += f", and then one that searched for faults in {wording.count(calls, 'call')}"
        text += "."
    text += " An agent's limit is the secret price or payoff that it must not go past."
    return f"{text} {judgement.not_checked(_in_words)}".strip()


def _in_words(check: str) -> str:
    if check == "good_deal":
        return "making any deal within its limit"
    return FAULTS[check].label.lower() if check in FAULTS else wording.words(check)


def _marked(text: str, turns: set[int]) -> Markup:
    """A transcript has a heading and a blank line, and then a line for each turn."""
    lines = enumerate(text.split("\n"), -2)
    return Markup("\n").join(Markup("<mark>{}</mark>").format(line) if turn in turns else line for turn, line in lines)
