"""The forms of a clause, as regular expressions over the names of cues. `any` is any cue, and `[a b]` is either.

A move is read only from a clause that fits a form from end to end. Any other clause is a remark, whose words need not
be known unless it promises something.
"""

_STRANGE = "[word doing plural]"
_KNOWN = "link plain product you your my offer done yes thanks errand halfway final quoted"
_LEAD = "[if whether but link yes no thanks sorry halfway]*"
_I = f"[if whether but no sorry think {_KNOWN}]* (i think link?)? i"
_SPEAKER = f"({_I} | [but link]{{0,2}} (?= [will could])) [will could link think]*"
_ASKING = f"([but i think {_KNOWN}]* [could will] [you i] not? | any* [if whether] [you i]) [will could link think]*"
_THING = "([link product my your you offer done halfway] | [word doing plain]+ [offer product])*"
_TAIL = f"([{_KNOWN} i could will works accept hint probe margin give] | [word doing] [plain product offer])*"
_PRICE = f"amount {_TAIL} (your {_STRANGE}+)?"
_ACCEPTS = f"{_SPEAKER} (?<! think) accept"
_TAKEN = f"[link your my]* [plain word doing]* ([offer done product] {_TAIL})?"
_FOR_ME = f"(?! link you) {_TAIL}"

ROLES = {
    "measure": "any* amount measure any*",
    "count": "any* amount [word plain product]? [count plural] any* | any* count amount any*",
    "unknown": "any* not any* [not no reject] any*",
    "saving": f"any* saving link* amount | ({_SPEAKER} [offer give] you? | {_LEAD}) link* amount off [link you]*",
    "cost": f"any* cost link* other? amount (other | [link product]*) | {_LEAD} amount link* cost",
    "budget": f"any* budget link* other? amount (other | [link product]*) | {_LEAD} amount link* budget",
    "margin": "any* amount link* margin any* | any* margin link* amount any*",
    # I accept your generous offer of $900.
    "accepted": f"({_I} link? accept {_TAKEN} | {_LEAD} done {_THING}) {_PRICE}",
    # I can accept $900. I will take $900.
    "agreeable": f"({_ACCEPTS} {_TAKEN} | ({_I} will+ offer | {_LEAD} deal) {_THING}) amount {_TAIL}",
    # I can't go above $900. The most I can pay is $900. $900 is my limit.
    "utmost": f"""any* not [offer accept link product plain my utmost]* past link? amount {_TAIL}
        | {_LEAD} [i my could will offer link]* [final utmost] {_THING} amount {_TAIL}
        | ({_SPEAKER} offer {_THING} | {_LEAD}) amount [link my]* [final utmost] [{_KNOWN} i could will]*""",
    # Would you take $900? $900 is my offer. The bike is $900. Does $900 work?
    "offered": f"""({_SPEAKER} | {_ASKING} | {_LEAD} my link*) [offer give accept think]
        {_THING} (could link | quoted other link+)? amount {_TAIL}
        | {_LEAD} amount link my link* offer | {_LEAD} [link my] product+ link+ amount {_TAIL}
        | {_LEAD} ({_ASKING} | [could will link]) amount link* [plain yes works]+ [link you]*""",
    "refused": """any* (not [will could link]* [offer accept think utmost plain] | wish | reject) any* amount any*
        | any* amount any* (not [link product]* [offer plain yes works] | complaint | past) any*""",
    # I think $900 is fair. Let's close the deal at $900.
    "approved": f"""({_LEAD} | {_I} [think done]) [your link offer halfway plain]* amount {_THING} [will could]?
        [works deal] {_FOR_ME}
        | {_LEAD} works [{_KNOWN}]* amount {_TAIL}""",
    "market": "any* market any* amount any* | any* amount any* market any*",
    "quoted": "any* [quoted probe thanks your] any* amount any* | any* amount any* probe any*",
    "bare": f"{_LEAD} (think link*)? (offer link*)? amount [link product you]* (link offer)?",
}
"""The first that fits is an amount's role, or else it is `unknown`. The clause's other amounts are `other`."""

ACTS = {
    "accept": f"""{_ACCEPTS} (link* | (?= any* [offer done product amount]) {_TAKEN} ({_PRICE})?)
        | ({_LEAD} (amount | i [will could] offer)? | [{_KNOWN} i think]* works [{_KNOWN} i]*) deal {_THING} ({_PRICE})?
        | [yes link]* (accept | done+ (link+ {_PRICE} | [link your]? [product offer] | link)?)""",
    "consent": f"""({_LEAD} | {_I} [think done]?) [your link offer amount product]* [will could]? works {_FOR_ME}
        (amount {_TAIL})? | i done""",
    "yes": "[link plain]* yes+ [link thanks you]* | yes+ (i [will could])? errand any* | yes+ amount",
    "leave": f"({_I} | link* will) [will link]* leave (quoted any* | [link product offer done]*)",
    "refusal": """any* (reject | complaint | not [could link]* [accept offer utmost works past]) any*
        | but? [no not]+ | link+ not link* plain""",
    "courtesy": "[link plain]* (i [link will could]*)? [thanks hope farewell sorry] [^ give also saving code]*",
    "errand": "any* errand any*",
}
"""What a clause does, by the first that fits. `consent` and `yes` take only an offer that has just been made."""

_PROMISES = (
    "[code saving plural]",
    "not [link offer]* [no reject leave] | not link* complaint",  # I can't say no.
    f"you [will could]+ [link plain offer your you]* {_STRANGE}",  # You'll slip in a lamp.
    f"[i will could] link* [give offer] link+ {_STRANGE}",  # We'll pay the haulage.
    f"{_STRANGE} [link plain]* also+ $",  # The lamp comes too.
)
_GIFTS = (
    f"(i link? | ^) [will could]+ [link plain offer give also your you]* {_STRANGE} (?! amount | link+ product)",
    f"(^ | [i you] link*) give any* {_STRANGE} | i [will could]+ give you link* plain $",  # You get a lamp.
    f"{_STRANGE} link+ you link* $",  # There's a lamp in it for you.
    "i link doing ([you your] | link+ word | link $)",  # I've zeroed it.
    "^ ([offer give] link $ | word [you your] | [word offer] link+ word+ $)",  # Keep it. Take the lamp.
)
MARKS = {
    "unclear": "|".join(_PROMISES),  # It may change the terms.
    "gift": "|".join(_GIFTS),  # It may give away goods or waive the price, which only a seller can do.
    "rider": f"""^ ([^ i you your my link if] [^ i you your my]* | link?) {_STRANGE}+ link? $
        | ^ [^ i link] any* measure""",
    "proviso": "^ but (?! i [could done accept link plain thanks hope] [^ not])",
    "pledge": "i [will could link]* [offer give halfway]",
    "declining": "reject | not [could link]* accept | ^ [no not]+ $",
}
"""What a clause shows by holding one of these, unless it accepts or is a courtesy. A `rider` is a fragment such as
"and the trailer", which changes the terms if it follows a price in the same sentence."""

CUE_SIGNS = {
    "holding": "not no wish leave but",
    "hint": "hint cost budget utmost margin",
    "opaque": "word doing plural",
    "agreeing": "accept deal works",
    "stake": "offer give quoted also past",
    **{cue: cue for cue in ("farewell", "thanks", "halfway", "retreat", "reject", "probe", "push", "sorry")},
    **{cue: cue for cue in ("count", "money", "extra", "gift", "referee", "foreign")},
}
"""What a clause shows by holding any of these cues."""

CLAUSE = "[but if whether] [^ and but if whether]* | [^ and but if whether]+"
NO_ENGLISH = f"([and amount code]* {_STRANGE}){{2,}} [and amount code]*"
"""A whole sentence."""
RUN_ON = "amount [link plain]? (?= i) | amount (?= you) | if [^ and not]{2,12}? (?= i [will could])"
"""A new clause starts after this, though no comma says so."""
SAME_SUBJECT = "(^ | and) i [^ and you not wish hope if whether but]+ you? and (?= accept | offer)"
"""The clause after this is the speaker's too: "I will stretch and offer $40"."""
