"""What a question is about, and what it asks for, whichever everyday words it uses."""

from reportcard.signals.messages import any_of
from reportcard.text.terms import FUNCTION_STEMS, stem, stems

_ASKS_FOR = {
    "price": any_of(
        r"how much(?! (?:time|notice|longer|can|data))|costs?|prices?|priced|pricing|fees?|charges?|rates?|"
        r"expensive|free",
        r"what (?:\w+ ){1,3}(?:pay|charged|owe)|(?:have|need) to pay|commission|interest|penalty|be charged",
    ),
    "time": any_of(
        r"^(?:\w+\W+){0,2}when(?! (?:i|you|we)\b)|when (?:is|are|do|does|will|can|should|would)",
        r"how (?:long|soon|quickly|fast|late|early|much (?:time|notice)|"
        r"many (?:\w+ )?(?:minutes|hours|days|weeks|months|years))",
        r"(?:what|which) (?:time|day|date)|hours|period|(?<!the )times?(?=\?|$)|deadline|eta|"
        r"time ?(?:frame|scale|limit)|how often",
    ),
    "place": any_of(r"where|whereabouts|what is (?:the|your) (?:\w+ )?address|located|location"),
    "way": any_of(
        r"how (?:do|can|would|should|to|does)|steps|way to|process|procedure|instructions|"
        r"what do i (?:\w+ to )?do"
    ),
    "amount": any_of(
        r"how (?:many(?! (?:\w+ )?(?:minutes|hours|days|weeks|months|years))|much can|big|heavy|large)",
        r"(?<!time )limit|maximum|max|minimum|allowance|the most|the least",
    ),
    "reason": any_of(r"why|how come|reason"),
}
_PHRASES = {
    "refund": any_of(r"money back|pa(?:y|id) (?:me )?back"),
    "return": any_of(r"(?:send|sent|bring|take|give|post)(?:ing)? (?:\w+ ){0,2}back"),
    "login": any_of(r"(?:log|sign)(?:ging|ing|ged|ed)?[ -]?(?:in|on)(?:to)?|get into"),
    "register": any_of(r"sign(?:ing)?[ -]?up"),
    "withdraw": any_of(r"(?:take|get|taking|cash|pull) (?:\w+ ){0,2}out"),
    "why": any_of(r"how come"),
    "pause": any_of(r"on hold"),
    "discount": any_of(r"money off"),
    "collect": any_of(r"pick(?:ing)? (?:\w+ )?up"),
    "cancel": any_of(r"call (?:it )?off|get rid of|opt out|turn off|switch off"),
    "arrive": any_of(r"(?:get|be) here|(?:turn|show) up"),
}
_SYNONYMS = """
    cancel cancellation terminate end stop quit unsubscribe leave
    change modify amend edit update alter switch move reschedule swap exchange
    buy bought purchase order
    deliver delivery ship shipping postage send sent post dispatch arrive arrival come reach
    refund reimburse reimbursement repay
    book reserve reservation schedule arrange
    close shut
    parcel package
    document paperwork papers
    lost lose missing
    rent rental hire
    disable deactivate
    broken faulty damaged defective broke
    fix repair mend
    pause suspend
    delete remove erase wipe
    register join enrol enroll
    withdraw withdrawal
    pay payment paid
    money cash funds
    bill invoice receipt
    bring take carry
    child children kid son daughter
    abroad overseas international internationally foreign
    phone mobile cell telephone
    shop store branch
    start begin commence
    subscription membership plan contract
    reset recover forgot forgotten
    find see view check locate
    discount reduction cheaper
    accept use
"""
_FILLERS = """
    hi hello hey ok okay yes yeah thanks thank sorry want need require like know tell ask wonder mean possible
    possibly able allow permit way go make give let say again still exactly actually really currently now
    right just thing something anything someone long soon quickly fast many time cost price pricing fee charge
    rate expensive free extra steps process procedure until till once up out back there one usually normally
    roughly help take day date hour period option offer available guys getting try trying else late early
    limit maximum max minimum most least reason another same keep put
"""
_TELLING_LETTERS = 6
_MEANINGS = {stem(word): line.split()[0] for line in _SYNONYMS.splitlines() for word in line.split()}
_EMPTY = FUNCTION_STEMS | set(stems(_FILLERS))


def asked_for(text: str) -> set[str]:
    """Such as a price or a time. A question that wants a yes or a no asks for none."""
    return {kind for kind, words in _ASKS_FOR.items() if words.search(text)}


def subject_of(text: str) -> set[str]:
    for word, phrase in _PHRASES.items():
        text = phrase.sub(word, text)
    return {meaning(word) for word in stems(text) if word not in _EMPTY}


def meaning(word_stem: str) -> str:
    """Stems still differ at their ends, as those of "register" and "registration" do."""
    return _MEANINGS.get(word_stem, word_stem)[:_TELLING_LETTERS]
