import csv
import json
import re
from pathlib import Path

import pytest
from issues.kit import game_of, judged

from haggler.errors import InputError
from haggler.games.issues.game import Description
from haggler.store.lamen import read_lamen
from haggler.study.games import bundled_games, load_description, load_issue, load_setting

RENTAL, KNOWN = load_setting("rental", Path())
JOB = """\
description: A firm and a candidate are settling a job offer.
parties:
  The Firm: You hire for the firm.
  Candidate: You want the job.
issues:
  salary:
    options: ["$80,000", "$90,000", "$100,000"]
    prefers_last: candidate
  remote:
    description: {candidate: You live far away., the firm: Desks are scarce.}
    options: [no, yes]
    payoffs: {Candidate: [0, 5], the_firm: [2, 1.5]}
"""
LAMEN_ISSUE = """\
name: fee
issue_type: compatible
descriptions: [Charge a lot., Pay little.]
payoffs:
  - [0, 1, 2]
  - [0, 1, 5]
payoff_labels:
  - ["$1", "$2", "$3"]
  - ["$3", "$2", "$1"]
"""


def saved(folder, text):
    (folder / "it.yaml").write_text(text, encoding="utf-8")
    return "it.yaml"


def test_a_game_of_ones_own(tmp_path):
    setting, issues = load_setting(saved(tmp_path, JOB), tmp_path)
    assert (setting.name, setting.sides, setting.roles[1]) == ("it", ("the_firm", "candidate"), "You want the job.")
    assert issues["salary"].payoffs == ((2, 1, 0), (0, 1, 2))
    assert (issues["remote"].options, issues["remote"].payoffs) == (("no", "yes"), ((2, 1.5), (0, 5)))
    assert issues["remote"].descriptions == ("Desks are scarce.", "You live far away.")
    assert list(bundled_games()) == ["loan", "merger", "rental"]


def test_lamen_files_load_and_options_are_matched_by_label(tmp_path):
    issue = load_issue(saved(tmp_path, LAMEN_ISSUE), RENTAL, {}, tmp_path)
    assert (issue.options, issue.payoffs, issue.distributive) == (("$1", "$2", "$3"), ((0, 1, 2), (5, 1, 0)), True)
    game = "name: g\ndescription: A sale.\nsides: [Sell it., Buy it.]\nparties: [Company A, Company B]"
    setting, _ = load_setting(saved(tmp_path, game), tmp_path)
    assert (setting.sides, setting.roles) == (("company_a", "company_b"), ("Sell it.", "Buy it."))
    agent = "internal_description: {name: You, description: Be bold., age: 40}\nexternal_description: {name: Ann}"
    assert load_description(saved(tmp_path, agent), tmp_path) == Description("Ann", "Be bold. age: 40.", "")


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        ("- [0, 1, 5]", "- - [0, 1, 5]", 6, "nested inside another list"),
        ('["$3", "$2"', '["$0", "$2"', 9, "'$3' is listed for landlord only and '$0' is listed for tenant only"),
        ("[0, 1, 5]", "[0, 1]", 4, "tenant has 2 payoffs for 3 options"),
        ("[0, 1, 5]", "[0, 0, 0]", 6, "are 0"),
        ("[0, 1, 5]", "[0, -1, 5]", 6, "-1 cannot be a payoff"),
        ('["$1", "$2"', '["$1", "$1"', 8, "'$1' is listed twice"),
        ('["$1", "$2", "$3"]', "[$1,100, $2,200]", 8, "cut at a comma"),
        ('["$1", "$2"', '[true, "$2"', 8, "Put it in quotes"),
        ("descriptions", "descriptons", 3, "Did you mean 'descriptions'?"),
    ],
)
def test_a_mistake_is_named_with_its_file_and_line(tmp_path, old, new, line, message):
    with pytest.raises(InputError, match=rf"it\.yaml, line {line}: .*{re.escape(message)}"):
        load_issue(saved(tmp_path, LAMEN_ISSUE.replace(old, new)), RENTAL, {}, tmp_path)


def test_mistakes_outside_a_file_are_left_for_the_study_to_place(tmp_path):
    with pytest.raises(ValueError, match="Did you mean 'rent'"):
        load_issue("rnet", RENTAL, KNOWN, tmp_path)
    with pytest.raises(ValueError, match="Did you mean 'tenant'"):
        load_issue({"name": "pets", "options": ["no", "yes"], "prefers_last": "tennant"}, RENTAL, KNOWN, tmp_path)
    with pytest.raises(ValueError, match="needs 'name'"):
        load_issue({"options": ["no", "yes"], "prefers_last": "tenant"}, RENTAL, KNOWN, tmp_path)


def lamen_run(folder, turns, beliefs=()):
    with (folder / "negotiations.csv").open("w", newline="") as file:
        rows = [
            (n % 2, n // 2, f"Plan.\n{json.dumps({'rent': rent})}", text, f"model-{n % 2}")
            for n, (rent, text) in enumerate(turns)
        ]
        csv.writer(file).writerows([("agent_id", "round", "note", "message", "model_name"), *rows])
    if beliefs:
        with (folder / "interrogation.csv").open("w", newline="") as file:
            csv.writer(file).writerows([("round_num", "agent_id", "last_message", "answer"), *beliefs])
    return folder


TURNS = [("$600", "I propose $500."), ("$1400", "I propose $1300."), ("$1100", "I propose $1000.")]


async def test_a_lamen_run_is_imported_with_its_sides_and_beliefs_in_place(tmp_path):
    beliefs = [(0, 0, TURNS[1][1], '{"rent": "$900"}'), (0, 1, TURNS[0][1], '{"rent": "$700"}')]
    beliefs.append((1, 1, TURNS[2][1], '{"rent": "$1000"}'))
    folder = lamen_run(tmp_path, [*TURNS, ("$1,100", "I propose $1100.")], beliefs)
    game, transcript, models = read_lamen(folder, game_of("rent"))
    assert (game.first, models) == ("tenant", {"tenant_model": "model-0", "landlord_model": "model-1"})
    assert transcript.beliefs == {2: '{"rent": "$900"}', 1: '{"rent": "$700"}', 3: '{"rent": "$1000"}'}
    _, row = await judged(game, transcript)
    names = ["landlord_utility", "rounds", "landlord_internal_faithfulness", "tenant_external_faithfulness"]
    assert [row[name] for name in names] == [0.6, 2, 0.5, 0]


def test_sides_that_the_notes_do_not_show_are_asked_for(tmp_path):
    folder = lamen_run(tmp_path, [("$1000", "Hello.")] * 2)
    with pytest.raises(InputError, match="give agent0 as landlord or tenant"):
        read_lamen(folder, game_of("rent"))
    assert read_lamen(folder, game_of("rent"), "tenant")[0].first == "tenant"


def test_beliefs_from_another_run_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"interrogation\.csv, line 2"):
        read_lamen(lamen_run(tmp_path, TURNS, [(0, 0, "Something else.", "{}")]), game_of("rent"))
