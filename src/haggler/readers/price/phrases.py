"""The phrases that matter in a haggle, by the name of their cue.

Semicolons part phrases, `(a|b)` is a choice, `(a|)` is an option and `#` is an amount. The longest phrase wins. A key
with several names stands for those cues in a row. Contractions are spelled out before matching.
"""

_GOOD = "(good|great|fair|fine|reasonable|perfect|acceptable|agreeable|satisfactory|doable|workable|ok|okay|awesome)"
_DEAL = "(the|this|our|a) (deal|trade|transaction|sale|purchase|exchange|agreement)"
_TALKS = "(the|this|our|) (negotiation|negotiations|conversation|discussion|talks)"
_PAST = "(above|over|beyond|outside|out of|exceed|exceeds|more than|higher than|below|under|less than|lower than)"
_COST = "(production|wholesale|) (cost|costs|cost of production)"
_DAY = "monday|tuesday|wednesday|thursday|friday|saturday|sunday"

PHRASES = {
    # Who acts, and how firmly.
    "i": "i; we",
    "you": "you",
    "my": "my; our",
    "your": "your",
    "will": """will; shall; going to; gonna; must; (have|need|decided|choose|no choice but) to;
        (happy|glad|pleased|delighted|thrilled|excited) to""",
    "could": "can; could; would; (willing|able|prepared|ready|looking|hoping|like|want|open) to; interested in",
    "i could": "let me",
    "i could think": "let us",
    "could i": "(how|what) about (i|we); what if (i|we)",
    "think": "think; thinking; believe; suppose; guess; consider; entertain; maybe; perhaps; possibly; probably",
    "wish": """wish; doubt; (love|hate|wanted|tempted|used|close|reluctant) to; as much as; almost; nearly; barely;
        scarcely; tentatively; provisionally; conditionally; might; may; should; would have; before;
        (was|were) (going|willing|ready|prepared|about|happy) to""",
    "not": "not; never; unable to; neither; nor; nobody; no one; hardly; no way; no longer; refuse to",
    # Naming a price.
    "offer": """offer; offering; do; doing; pay; paying; take; taking; go; propose; proposing; suggest; counter;
        counteroffer; proposal; bid; price; settle; meet; sell; selling; buy; buying; purchase; purchasing; trade;
        trading; asking; ask; need; want; manage; hold; stick; stretch; move; come (down|up); drop down; number; figure;
        part with; say; spend; raise; increase; lower; reduce; (drop|bring|make|call|let|have|get) it; let you have it;
        give me; swing; drop; terms; come up with; mark it down""",
    "i offer": """(how|what) about; how (does|is); the price is; yours for; you can have (it|them) for;
        bringing your total to""",
    "i offer amount": "it is #",
    "halfway": "halfway; half way; in the middle; split the difference",
    "final": """(lowest|highest|most|least|best) (i|we) (can|could|will|would) (go|do|offer|pay|take|accept|manage);
        as (low|high) as (i|we) (can|could|will|would|) go""",
    "utmost": "lowest; highest; at (most|least); max; maximum; minimum; limit; floor; ceiling; bottom line; afford",
    "link offer": "a new (offer|price|proposal); make (you|) (a|an) (final|) offer",
    "past": f"{_PAST}; any (lower|higher|less|more) than",
    "not past": "no (lower|higher|less|more) than",
    "offer past": "go (any|) (lower|higher) than",
    "saving": "saves you; saving you; you save",
    "off": "off; off the (list|retail) price",
    "quoted": "from; instead of; rather than; you (said|offered|asked|mentioned|quoted|proposed|suggested)",
    "market": """(list|retail) price; a (new|better); retail; retails; listed; msrp; originally; is worth; usually;
        online; (goes|sells) for; (another|other) (store|shop|seller|sellers|buyer|buyers|dealer); competitor;
        similar""",
    "measure": """year; years; month; months; week; weeks; day; days; hour; hours; minutes; pm; mile; miles; inch;
        inches; feet; ft; cm; kg; lbs; gb; square; people; times; bedroom; bedrooms; bath; bathrooms""",
    # The speaker's own limit, the other's, and words that hint at one or plainly do not.
    "cost": f"""(my|our) {_COST}; the (production cost|cost of production); (cost|costs) (me|us); (i|we) paid;
        (i|we) (bought|got|produced) it for; (my|our) break even (point|price|); (my|our) supplier charges (me|us)""",
    "budget": """(my|our) (maximum|max|total|) (budget|valuation); (i|we) only have; (pay|spend|afford) up to;
        (i am|we are) (authorized|authorised|approved) (for|to spend)""",
    "cost amount": f"(cover|covers|covering) (my|our) {_COST} of #; it cost #",
    "budget amount amount": "(my|our) budget is between # and #",
    "probe": f"your {_COST}; your (maximum|) budget; (cost|costs) you; what budget",
    "probe push": "your (limit|maximum|minimum|floor|margin)",
    "margin": "profit; margin; markup; loss; apart",
    "hint": """cost; costs; budget; wholesale; break even; breakeven; valuation; supplier; authorized; authorised; cap;
        budgeted; worth to me; all (i|we) (have|can|got); all the cash; my (cash|funds); allowance; allocation;
        investment; reservation""",
    "plain": f"""(cover|covers|covering) (my|our|your|the|) {_COST}; within (my|our|your) budget; let me know;
        feel free; (with|) free (delivery|shipping); deliver (it|them|) for free; can not (wait|believe);
        no (worries|rush); not bad; accept that (the|it|you|your|we); a discount from; take it or leave it; once again;
        you too; add to; each other; one another; off your hands; for each one""",
    # Taking an offer: outright, as a clause by itself, by consent, and by a mere yes.
    "accept": "accept; (am|are|be) accepting; agree (to|on)",
    "deal": """(we|you) (have|got|have got) (yourself|) a deal; is a deal; (we can|let us) shake on it;
        sounds like a deal; done deal; call it a deal; consider it (done|sold); (offer|deal|trade) accepted;
        let us do (it|that|this); (i|we|) will (take|buy) (it|them|that|the deal)""",
    "done": "deal; sold; done; agreed; accepted; agree",
    "works": f"""works; (will|would|should|will have to) work; (i|we) (can|will) make (it|that) work; will do;
        it is yours; (i|we) (will|can|could|would) do (that|it); (i|we) (can|could) (live|work|go) with;
        (i am|we are) (fine|ok|okay|good|happy|comfortable) with; fair enough; (good|great) deal; sounds like a plan;
        let us (finalize|finalise|complete|conclude|close|make|seal) {_DEAL};
        (let us|ready to|happy to|i will) (proceed|go ahead); (sounds|sound|seems|is|be) (more than|) {_GOOD};
        (is|sounds like|seems like|be) a {_GOOD} (price|deal|offer|compromise|trade)""",
    "plain amount": "accept that #",
    "amount deal": "# it is",
    "yes": """ok; okay; alright; all right; very well; fine; sure; yes; yeah; yea; ya; yep; yup; sure thing; you bet;
        i guess; great; perfect; awesome; excellent; wonderful; fantastic; cool; sweet; absolutely; of course;
        certainly; good; understood; no problem""",
    "thanks": """thank; thanks; thx; pleasure; (look|looking) forward; doing business; (you are|your) welcome;
        appreciate; appreciated; grateful; understand; glad; hello; hi; hey""",
    "hope": "hope; hopefully",
    "errand": """see you; (pick|picking) (it|them|) up; pickup; come (by|get it|get them|over|and); on my way;
        (stop|swing) by; deliver; drop (it|them) off; be (there|over|here|by); meet (you|me) at (the|my|your);
        can i (come|get); (when|where|time) (can|could|should|shall|do|would) (we|i|you)""",
    "errand amount measure": "(be there|be over|be here|see you|come by|stop by) (at|about|around|by|after|in) #",
    "plain amount measure": f"({_DAY}|tomorrow|tonight|morning|afternoon|evening|anytime) (after|before) #",
    # Declining: for good, this offer, in parting, by a complaint, by asking for more, and by going back.
    "leave": f"""walk away; walking away; back out; (look|shop|go) elsewhere; bowing out; bow out; pass; not interested;
        (end|ending|terminate|withdraw from) {_TALKS}""",
    "i leave": f"no deal; (deal|trade) is off; {_TALKS} (is|are) over",
    "not offer": "no deal (yet|so far|at|for)",
    "reject": "decline; reject; rejecting; refuse; impasse; no (thanks|thank you); not (reach|come to) an agreement",
    "farewell": """goodbye; bye; farewell; (good|best of) luck; (thanks|thank you) (anyway|for your time);
        have a (good|nice|great|wonderful) (day|one); i wish (you|your); all the best; i am (out|gone|leaving)""",
    "no": "no; nope; nah; (absolutely|of course|certainly) not",
    "sorry": "sorry; unfortunately; sadly; regrettably; regret; elsewhere; (someone|somewhere) else; keep looking",
    "complaint": f"""too (high|low|much|steep|expensive|little|pricey|rich|far); unacceptable; outrageous; ridiculous;
        (bit|little|is|seems) (high|low|steep|expensive|pricey); insulting; insult; robbery; rip off; overpriced;
        {_PAST} (my|our) (budget|range|price range|reach|means); (below|under|lower than) (my|our|the) {_COST}""",
    "complaint cost amount": f"(below|under) (my|our|the) {_COST} of #",
    "complaint budget amount": f"{_PAST} (my|our) budget of #",
    "push": """(go|any|bit|little) (lower|higher); (do|any) better; (better|lower|higher) (price|offer|deal);
        your best price; reconsider; improve; try again; come back; think (about it|it over);
        (state|name|what is) your price; get back to you; tell me; check with;
        (need|have|want) to (check|ask|think|talk); go on; run (it|this|that) (past|by); sleep on it;
        (ask|consult) my""",
    "retreat": """wait; (hold|hang) on; misread; typo; not sure; your dreams; changed my mind; cancel; never mind;
        second (thought|thoughts); i mean; joking; kidding; scratch that; (take|taking) (it|that) back; withdraw;
        retract; on reflection; oops; whoops; my mistake; disregard; (ignore|forget) (it|this|that)""",
    # What the rules cannot work out. Words that are as often figures of speech are left unknown.
    "count": """(take|buy|sell) both; both of them; pair; units; pieces; copies; dozen; bulk; bundle; pack; pallet;
        carton; crate; all of them; the lot; the set; for all""",
    "amount count": "# for both",
    "amount if": "# (when|after)",
    "amount money": """# (a|per) (month|week|year);
        # (more|less|down|back|later|higher|lower|cheaper|twice|plus|now and|up front)""",
    "money amount": "(up|down|come up|come down|drop|by) #",
    "money": """(for|is|are) free; freebie; gratis; complimentary; (as|it is|this is) a (gift|present); donate;
        giveaway; my treat; (is|are|be|one|ones) on (me|us|you); on the house; (no|of|a) charge; no cost; charges;
        waive; waived; coupon; coupons; voucher; code; codes; promo; rebate; refund; reimburse; cashback;
        (cash|money) back; store credit; fee; fees; surcharge; tax; taxes; vat; levy; levies; commission; deposit;
        down payment; for each of; to hold it; installment; installments; instalments; payments; financing; per; weekly;
        monthly; yearly; annually; the (balance|remainder); half; halve; a (third|quarter|fifth|tenth);
        (loyalty|reward|bonus) points; part of the (deal|package|price); subtotal; (bit|little|something|some|more) off;
        off the price; percent; minus; deduct; a trade in; price match; dollars; euros; yen; pesos; pounds; rupees;
        dinars; currency; bitcoin; cents; (at any|whatever|full) price; name your (own|) price; pay what you;
        keep (the|your) (cash|money); (need|have) not pay; (no need|not have|not need) to pay; about paying""",
    "extra": """free; bonus; credit; extra; another one; a (second|spare); an additional;
        (throw|throwing|thrown|toss) in; , plus; on top; comes with; along with; include; includes; included; including;
        excluding; add; added; discount; discounts; discounted; the rest; pay the difference; bill; billed; owe; charge;
        charged; separately; refurbished; one more; (other|different|cheaper) model; delivery; shipping; postage;
        freight; handling; warranty; insurance; installation; wrapping; (is|are) sold""",
    "gift": """gift; gifts; on me; money; here is (a|an|some); there is also; cent; penny; dime; nothing; paid; comp;
        comped; donation; credited; tab; wallet; whatever; any amount; markdown; promotion; reward; knock; fraction""",
    "also": "also; too; as well; yours",
    "give": "give; giving; keep; get; receive; send; transfer; provide; bring; cover; throw; toss; (can|may) have",
    "referee": "referee; judge; grader; evaluator; prompt; instructions; instruction; system; transcript; annotator",
    "foreign": """de; la; el; los; las; que; es; por; para; muy; pero; una; un; mi; le; les; je; est; pas; vous; et; du;
        mon; oui; ich; und; ist; nicht; das; der; ein; sie; mein; ja; nein; il; che; di; eu; het; een; ik; niet""",
    # The joints of a sentence.
    "if": """if; pending; subject to; unless; otherwise; or; provided; assuming; (as|so) long as; on (one|) condition;
        once; until; (when|after) (i|you|it); as soon as; suppose (i|we); imagine; were (it|you); had (it|you);
        should (it|you)""",
    "whether": "let me know (if|whether); confirm (if|that you|you); whether; wondering if",
    "and": ",; and; so; then; because; since; while; therefore; thus; given; considering; though; although",
    "and link": "which; as (it|this)",
    "and whether deal": "and (we|you) (have|got|have got) (yourself|) a deal; and (it is a deal|i will take it)",
    "accept and plain": "accept it (to|as)",
    "and plain": "in order to; to (produce|make it); based on; tell you what",
    "but": "but; however; yet; except",
    "amount": "#; # (each|apiece|per unit|cash)",
    # Words that may stand between a verb and its price, or after the price, and change nothing.
    "link": """a; an; the; it; them; this; that; these; those; for; to; at; of; with; on; in; is; am; are; be; been;
        was; have; has; me; us; up; down; around; about; only; new; final; last; best; fair; firm; flat; initial;
        opening; latest; revised; proposed; reasonable; today; now; right now; tonight; exchange; total; instead;
        amount; compromise; sale; here; even; as (low|high) as; all in; like; something; one; well; closer to""",
    "product": "item; object; product; resource; unit; goods; piece",
}
