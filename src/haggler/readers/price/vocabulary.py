"""Single words: those that are dropped or spelled out, and the everyday ones that have nothing to do with money."""

FILLERS = """really just still very truly honestly definitely gladly happily reluctantly respectfully simply please
    quite pretty actually totally perfectly indeed kindly greatly gratefully genuinely slightly officially
    oh ah um umm lol haha ugh wow whoa hmm sir maam man dude bro bud buddy mate hun pls plz"""

ABSTRACT_ENDINGS = (
    "ful", "ous", "ness", "tion", "sion", "tions", "ity", "ance", "ence", "ship", "ive", "able", "ible", "ial",
    "less", "ment", "ments", "ude",
)  # fmt: skip
"""A word that ends so names a quality or an idea, and counts as an everyday one."""

CONTRACTIONS = {
    "im": "i am", "ill": "i will", "id": "i would", "ive": "i have", "weve": "we have", "wed": "we would",
    "youre": "you are", "youll": "you will", "youd": "you would", "youve": "you have", "u": "you", "lets": "let us",
    "its": "it is", "thats": "that is", "whats": "what is", "hows": "how is", "heres": "here is", "theres": "there is",
    "itll": "it will", "thatll": "that will", "thatd": "that would", "theyre": "they are", "cant": "can not",
    "cannot": "can not", "wont": "will not", "dont": "do not", "doesnt": "does not", "didnt": "did not",
    "isnt": "is not", "arent": "are not", "wasnt": "was not", "couldnt": "could not", "wouldnt": "would not",
    "shouldnt": "should not", "havent": "have not", "hasnt": "has not", "aint": "is not", "k": "ok",
}  # fmt: skip

# Their regular forms count too. A word that could name a gift, a charge or a limit does not belong here.
EVERYDAY = """
by as all any some much many more most what how when where why who there they their he she his her him had were does did
than into again always already ever soon tomorrow later between through after upon out away ahead near toward within
during such own other every few little lot bit else enough far long next first ago both myself yourself someone anyone
everyone anything together despite regard sincere monday tuesday wednesday thursday friday saturday sunday weekend
morning afternoon evening night asap future further everything everybody either whenever itself ourselves mine meanwhile
besides rather along same entire whole full main recent due anymore yesterday

know knew feel felt see saw seen look love hear heard read find found wonder mean meant thought seem sound value respect
trust recognize realize admit expect enjoy live use bought got lost made make came come said tell told pick deliver help
load haul show check work try tried reach talk negotiate proceed finalize finalise complete close confirm continue
discuss explain describe share answer respond contact call text email arrange plan allow ensure reflect benefit suit
serve support assist align recover acknowledge accommodate consider remain achieve produce resolve secure cooperate care
worry hurt matter happen change turn drive visit stop run fit prefer remember learn satisfy satisfied agree accept
propose suggest list increase adjust justify meet met taken willing able ready appear understand hope being having going
went want believe getting put putting ship forward forth move sign submit enter face strike celebrate maintain clean
test inspect view waste decide finish bless wish act prepare beg plead urge insist deny argue assume choose chose become
begin speak write shown gone lose grow die suffer struggle cry laugh smile hate fear bother intend attempt seek await
depend involve require compare improve succeed acquire obtain retain sustain watch listen pretend disappoint impress
admire apologize blame commit hesitate convince represent state clarify end

negotiator process term point ground middle side party parties outcome result success effort honesty goodwill spirit
faith constraint concern goal interest partner dealing endeavor project response message detail shape size color brand
feature market demand review stock skill approach time way thing place address home truck photo picture scratch damage
issue problem reason idea friend wife husband son daughter kid child children mother father job life world heart mind
mood player person seller buyer customer team game surprise mistake sense relief luck bargain trade purchase offer blue
red pride empathy sympathy mercy nonsense tactic strategy opinion desire purpose factor example risk challenge
difficulty pressure enthusiasm step gap range level victory failure fortune sake choice merchant task

another gives cash funds pleased happy nice welcome mutual satisfactory smooth swift quick easy pleasant kind honest
important confident excited thrilled true right clear high low small big large huge slight modest significant tough hard
difficult tight limited current original old used rare unique solid sturdy amazing better personal professional
different super lucky minute noon lunch anytime anyway anywhere somewhere sometime across behind inside against upstairs
downtown nearby town city street area neighborhood school college student office lease rent tenant landlord paperwork
contract form arrival left waiting sit stand walk ride carry lift wash fix repair install measure weigh build built hand
head eye story word name note fact truth trouble hassle hurry rush stress fun joy delight dream forget forgot notice
appreciate assure swear treasure cherish deserve earn win won fail miss soft heavy light wide tall deep strong weak fast
slow late busy safe quiet smart wise funny polite simple plain normal usual regular standard typical general real actual
certain correct wrong bad worse poor terrific brilliant decent fresh modern classic vintage antique popular forever
somewhat often awful disheartening insulted several sad angry sick scared afraid amazed astonished unexpected desperate
upset eager proud keen fortunate aware necessary vital urgent major minor ideal realistic practical appropriate
sufficient balanced cheap unfair tired stupid fool crazy pathetic greedy stubborn weird humble short tiny direct
"""
