import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from haggler.models.reasoning import split_reasoning


@pytest.mark.parametrize(
    ("text", "spoken", "private"),
    [
        (" $90, I think. ", "$90, I think.", None),
        ("<think>Limit 120.</think>\n$90.", "$90.", "Limit 120."),
        ("Limit 120.</think>$90.", "$90.", "Limit 120."),
        ("$90. <think>Limit 120", "$90.", "Limit 120"),
        ("<think>Limit 120", "", "Limit 120"),
        ("<think>\n\n</think>$90.", "$90.", None),
        ("<THINKING>a</THINKING>One <thought>b</thought>two", "One two", "a\nb"),
        ("<think>a <think>b</think> c</think>$90.", "$90.", "a\nb\nc"),
        ("<think>a</think>Limit 120.</think>$90.", "$90.", "a\nLimit 120."),
        ("[THINK]a[/THINK]$90.", "$90.", "a"),
        ("5 < 6 and <b>bold</b>", "5 < 6 and <b>bold</b>", None),
    ],
)
def test_split(text, spoken, private):
    assert split_reasoning(text) == (spoken, private)


pieces = st.lists(st.sampled_from(["<think>", "</think>", "word", " ", "<", ">"])).map("".join)


@settings(derandomize=True, max_examples=150)
@given(pieces, pieces)
def test_a_thought_is_kept_and_never_spoken_whatever_surrounds_it(before, after):
    for text in (f"{before}<think>SECRET{after}", f"{before}SECRET</think>{after}"):
        spoken, private = split_reasoning(text)
        assert "SECRET" not in spoken
        assert "SECRET" in private
