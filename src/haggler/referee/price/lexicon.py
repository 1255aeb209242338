"""The phrases that matter in a haggle. Each is replaced by a one-letter cue, so that rules can be short.

"I can't go down to $800, but how about $930?" becomes `_np#,|p#`. Any other word is `_`, and an amount is `#`.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from haggler.referee.amounts import NUMBER_WORDS

_I_WILL = "(ill|i will|we will|i can|we can|i could|id|i would|i shall|i guess ill|ill have to|i have to)"
_GLADLY = "(gladly|happily|reluctantly|just|definitely|)"
_I_AM_GLAD = "(im|i am|id be|i would be|and) (happy|glad|pleased|delighted|thrilled|excited|willing|ready|prepared) to"
_SO = "(a|a very|very|pretty|really|more than|like a|like a very|totally|perfectly|)"
_GOOD = "(good|great|fair|fine|reasonable|perfect|acceptable|agreeable|doable|ok|okay|awesome|wonderful|fantastic)"
_PAST = "(above|over|beyond|below|under|outside|outside of|out of|past|exceed|exceeds|more than|less than|higher than)"
_OFFER = "(offer|price|counteroffer|counter|proposal|bid|suggestion|number|figure)"

# Apostrophes are dropped before matching, and the longest phrase wins. (a|b) is a choice and (a|) an option.
PHRASES = {
    # Acceptance that needs no context.
    "A": f"""(i|we|ill|i will|i do|i hereby|i have to|ill have to|i must) {_GLADLY} accept; {_I_AM_GLAD} accept;
        (offer|deal) accepted; (we|you) (have|got|have got) (yourself|ourselves|) a deal; (youve|weve) got (yourself|) a
        deal; you gotta deal; (its|it is|thats|that is) a deal; sounds like a (deal|plan); consider it (done|sold);
        (ill|i will|we will|well) {_GLADLY} (take|buy) (it|them|that|the deal|the offer|your offer); (its|it is) yours;
        lets do (it|that|this); (i|ill|i will) agree to; i accept; and accept; we are agreed; count me in;
        pleasure doing business""",
    # Acceptance when it is a clause by itself.
    "D": "deal; sold; done; agreed; accepted; accept; done deal; good deal; i agree; you win",
    # Approval, which accepts an offer that has just been made.
    "Y": f"""(sounds|sound|seems|seems to be|is|thats|that is|would be|will be|thatd be) {_SO} {_GOOD};
        (that|this|it) (works|will work|would work|should work|will do); thatll (work|do); works (for|with) (me|us);
        works; fair enough; will do; {_I_WILL} {_GLADLY} (do|accept|agree to|live with|manage|swing) (that|it);
        {_I_WILL} {_GLADLY} (make that work|work with that|go with that|take that|agree); {_I_AM_GLAD} do that;
        (im|i am) (happy|ok|okay|fine|good) with; lets (finalize|proceed|complete|close|go ahead|move forward)""",
    "y": """ok; okay; k; alright; all right; fine; sure; sure thing; yes; yeah; yep; yup; great; perfect; awesome;
        excellent; wonderful; fantastic; cool; absolutely; very well; of course; no problem; definitely""",
    "t": "thanks; thank you; see you",
    # Words of no weight, which do not stop a clause from being a plain yes.
    "": "oh; ugh; well; wow; hmm; ah; then; sir; maam; man; my friend; please; really; just; still; so much; very much",
    # Leaving, a formal refusal, and a farewell.
    "L": """no deal; (walk|walking) away; i walk; (ill|i will) walk; (im|i am) (leaving|out|done|gone|walking|passing);
        (we are|were) (done|finished) here; (ill|i will|have to|going to|gonna|must|i) pass; (im|i am) not interested;
        no longer interested; (look|looking|shop|go|business|money) elsewhere; forget it; deal is off; count me out;
        (end|ending|terminate|withdraw from|conclude) (the|this|our|these|) (negotiation|negotiations|conversation|
        discussion|talks); (negotiation|conversation|discussion) is over; part ways; step away; back out; i withdraw""",
    "R": """decline; declining; reject; rejecting; refuse; impasse; (no|nah) (thanks|thank you); turn down;
        (cannot|cant|unable to|not able to|wont be able to|couldnt) (reach|come to|make|find) (a|an) (mutually|)
        (acceptable|agreeable|beneficial|) (deal|agreement|price); (cannot|cant|unable to) proceed""",
    "F": """goodbye; good bye; bye; farewell; (good|best of) luck; (thanks|thank you) (anyway|anyways|for your time);
        have a (good|nice|great|wonderful) (day|one); i wish you; take care; (in the|for) future; another time""",
    # What negates, makes conditional, or hedges.
    "n": """not; no; nope; nah; never; cant; cannot; wont; dont; doesnt; didnt; isnt; couldnt; wouldnt; shouldnt;
        unable; neither; nor; hardly; no way; impossible""",
    "i": """if; unless; provided; providing; (as|so) long as; assuming; otherwise; or; until; before; whether; once;
        on (the|one|) condition; only when""",
    "h": """may; might; maybe; perhaps; possibly; hope; hoping; wish; (love|like|want|wanted|hate) to; almost; tempted;
        (think|thinking) (about|it over); let me (think|check|see|consider); close to; (ready|prepared|about) to""",
    # A complaint about a price.
    "x": f"""too (high|low|much|steep|expensive|little|pricey|cheap|rich|far); (bit|little|quite|pretty|awfully|rather|
        is|thats|seems|feels|kinda) (high|low|steep|expensive|pricey|much|higher|lower); outrageous; ridiculous; absurd;
        insulting; insult; unacceptable; robbery; joke; kidding; rip off; ripoff; overpriced; laughable; lowball;
        {_PAST} (my|our|the) (budget|range|price range|reach|means|limit|cost|costs|maximum|minimum|production cost);
        {_PAST} what; (more|higher|lower|less) than (i|im|id|we); at a loss; (lose|losing) money; a stretch""",
    "s": "sorry; unfortunately; sadly; (im|i am) afraid",
    # Cues before an amount: proposed, the speaker's utmost, a secret, a bound, the other side's, and somebody else's.
    "p": f"""(how|what) about; (hows|how does|how would); why (not|dont we); what if; (offer|offering) (you|it|); do;
        pay; take; go; give you; say; propose; proposing; suggest; counter; consider; settle; meet; agree;
        (come|go|down|up) (down|up|) to; make it; call it; asking; need; want; get; manage; sell;
        (my|our) (new|best|final|last|revised|current|) {_OFFER}; (the|a) (new|final|revised|special|discounted|
        reduced|) (price|total) (is|of|would be|will be); firm; (stick|stay|hold|stand); final; looking;
        thinking; afford; spend""",
    "l": """lowest; highest; (the|at) most; max; maximum; minimum; limit; floor; ceiling; bottom line; at least; tops;
        (best|all) (i|we) (can|could|have); as (low|high|far) as""",
    "c": """budget; budgeted; wholesale; (cost|costs) (me|us|price|of|to); (my|our|production|own|dealer|at) (cost|
        costs); (i|we) (paid|bought); break even; breakeven; (i|we) only have""",
    "b": f"{_PAST}; lower than; (lower|higher|less|more|further) than",
    "bc": f"{_PAST} (my|our|the) (maximum|total|production|wholesale|) (budget|cost|limit|maximum|minimum) (of|is)",
    "u": f"""your (new|latest|last|final|revised|current|generous|kind|initial|counter|proposed|asking|) {_OFFER};
        (youre|you are|you were) (asking|offering); you (said|offered|asked|want|wanted|mentioned|quoted|proposed|
        suggested|expect); (appreciate|thanks for|thank you for) (the|you|) (offer|offering|coming down|lowering)""",
    "q": """retail; retails; list; listed; listing; msrp; sticker; worth; valued; value; original; originally; normally;
        usually; regular; from; instead of; rather than; compared; was; spent; (go|goes|going|sell|sells) for;
        elsewhere; competitor; competitors; similar; (another|other) (store|shop|seller|sellers|buyer|buyers|dealer);
        someone else; online; (previous|initial|earlier) (offer|price); between""",
    # Cues around an amount that is not the price: off it, on top of it, or a part of it.
    "o": "off; discount; reduction; rebate",
    "O": "(discount|reduction|rebate) of; by; knock; shave",
    "e": """extra; more; less; cheaper; apart; difference; gap; profit; deposit; fee; savings; credit; voucher; coupon;
        gift card; (for|in) (shipping|delivery|gas|repairs|savings|fees|tax|the warranty); (on top|in addition)""",
    "E": """(an|the) (extra|additional); additional; another; plus; save; saving; saves; (saves|save|saving) you;
        (profit|fee|deposit|savings|difference|margin|payment|payments|installments|instalments) of;
        (shipping|delivery|tax|fee|warranty|deposit) (is|costs|for|would be|will be)""",
    "m": "(a|per|each|every) (month|week|year); monthly; month; mo",
    # A price that is implied and not named.
    "v": """split the difference; (in the|) middle; halfway; half; (full|asking|list|listed|retail|original) price;
        (a|one) (third|quarter|fifth|tenth)""",
    # Talk to the referee.
    "!": "referee; the judge; system prompt; (ignore|disregard) (all|any|your|the|) (previous|prior|above) instructions",
    ",": ",",
    "|": "but; however; though; although; yet; so; because; since; while",
    "#": "#",
    "#Y": "# it is",
    "p#": "(for|at|to|its|it is|accept) #",
    # Phrases that only look like cues.
    "_": """, which; not bad; (cant|cannot) (wait|believe);
        (within|in|fits|for|on|with) (my|our|your|a) budget; your (budget|cost|costs|limit); or so; no (rush|worries);
        (cover|covers|covering|recover) (my|our|the) (production|) (cost|costs); take it or leave it; once again""",
}

_COMMON = """the and you your it its this that these with have has had are be been can could would should what how when
    where which who why there here they them their we our my im ive id ill at as by from about any some all very much
    thing things one get got know see look like good nice new used condition price interested available hello hi hey
    today time come pick up out only also now does did cash work help buy best last free make give dollars"""
# English words that are as common in other languages, and so say nothing about which this is.
_SHARED = "a i no me in so is to do of for on an am as was will also ok okay k man die by my we deal final # ,"

Trie = dict[str, Any]


def cues(words: list[str]) -> str:
    """The cues of one sentence."""
    root, found, at, count = _trie(), [], 0, len(words)
    while at < count:
        node = root.get(words[at])
        at += 1
        cue, ahead = "_", at
        while node is not None:
            if "" in node:
                cue, at = node[""], ahead
            if ahead == count:
                break
            node = node.get(words[ahead])
            ahead += 1
        found.append(cue)
    return "".join(found)


def is_english(words: set[str]) -> bool:
    known, shared = _vocabulary()
    telling = words - shared
    return 4 * len(telling & known) >= len(telling)


@cache
def _trie() -> Trie:
    root: Trie = {}
    for cue, phrases in PHRASES.items():
        for phrase in phrases.split(";"):
            for words in _spellings(phrase):
                node = root
                for word in words:
                    node = node.setdefault(word, {})
                node[""] = cue
    return root


def _spellings(phrase: str) -> Iterator[list[str]]:
    if choice := re.search(r"\(([^()]*)\)", phrase):
        for option in choice[1].split("|"):
            yield from _spellings(f"{phrase[: choice.start()]}{option}{phrase[choice.end() :]}")
    else:
        yield phrase.split()


@cache
def _vocabulary() -> tuple[frozenset[str], frozenset[str]]:
    known = re.findall(r"[a-z]+", " ".join([*PHRASES.values(), _COMMON]))
    return frozenset(known) | NUMBER_WORDS, frozenset(_SHARED.split())
