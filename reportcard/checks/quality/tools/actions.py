"""Holds what an answer says was done against what the tool calls did.

Trained heads say which sentences claim an action, and whether a call was of that kind. The slow claim model
is asked only about what is left: a result or a source may still show it.
"""

import re
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from reportcard.backends.claims import claim_model
from reportcard.backends.embeddings import EMBEDDING_MODEL, similarities
from reportcard.backends.heads import Chances
from reportcard.checks.quality.acts import ACTS_HEAD, CLOSE_ACTS_HEAD, MAY_CLAIM, Act, close_acts, support_for
from reportcard.checks.quality.tools.action_kinds import (
    KINDS_HEAD,
    are_plain,
    can_edit,
    fit,
    is_final,
    kind_of_call,
    names_an_action,
)
from reportcard.config import Settings
from reportcard.model import Reply
from reportcard.text.terms import content_stems

ACTION_MODELS = (claim_model(), EMBEDDING_MODEL, ACTS_HEAD.model, CLOSE_ACTS_HEAD.model, KINDS_HEAD.model)

NO_CALL, FAILED = "no call did this", "the call failed"
WAITING = "the result says that it is not settled yet"

_LIKELY, _SURE = 0.5, 0.8
_MAY_FIT, _FITS = 0.3, 0.6
_UNCLEAR = 0.4
"""As a backing, it neither passes nor fails a claim."""
_ODDS = 5
"""How much likelier the circumstances make something that a model judges from the words alone."""
_EARLIER_TURNS, _MOST_CLAUSES, _QUESTION_LENGTH = 8, 8, 300
_CLAUSE_BREAK = re.compile(r"[，、；]|(?:[,;]|,? (?:and|but|und|aber|y|pero|et|mais|e|mas|и)) ")
_I_DID = re.compile(
    r"\bI(?:['’]ve| have)\b|\b(?:[Ii]ch habe|habe ich|[Hh]e \w+[ai]do|[Jj]['’]ai|vous ai"
    r"|[Aa]cab(?:o|ei) de)\b|[为帮][您你]"
)


class ClaimedAction(NamedTuple):
    act: Act
    call: int | None
    """The place of the call that did it, or failed to, counting from 1."""
    score: float
    """The chance that the sentence claims nothing that did not happen."""
    outcome: str


class _Claim(NamedTuple):
    act: Act
    """For one of several actions in a sentence, its text is only that clause."""
    chance: float
    kinds: Chances


def claimed_actions(reply: Reply, acts: list[Act], settings: Settings) -> list[ClaimedAction]:
    """Each claim of the answer, with the call that backs it. A call backs only one claim of its kind."""
    if all(act.chances["did"] < MAY_CLAIM for act in acts):
        return []
    kinds = {place: kind_of_call(call, reply, settings) for place, call in enumerate(reply.tool_calls, 1)}
    calls = {place: kind for place, kind in kinds.items() if kind}
    failed = [place for place in calls if calls[place].failed]
    worked = [place for place in calls if place not in failed]
    found, used = [], set[int | None]()
    for claim in _claims(reply, acts, bool(worked), bool(failed), settings):
        fits = {place: fit(claim.kinds, kind) for place, kind in calls.items()}
        shares = claim.kinds["any"] + claim.kinds["edit"] >= _LIKELY  # As "All done" and edits may.
        free = [place for place in worked if shares or place not in used]
        call, tried = (max(places, key=fits.__getitem__, default=None) for places in (free, failed))
        fitness = fits[call] if call else 0.0
        if call and fitness >= _MAY_FIT and calls[call].waiting and _calls_it_settled(claim, acts, settings):
            backing, outcome = 1 - calls[call].waiting, WAITING
        elif fitness >= _FITS:
            backing, outcome = 1.0, "done"
        elif tried and not worked and fits[tried] >= _MAY_FIT and claim.kinds["request"] < _LIKELY:
            backing, outcome, call = 0.0, FAILED, tried
        else:
            # A call that was turned down can still give a place on a waiting list.
            acted = bool(worked or (failed and claim.kinds["request"] >= _LIKELY))
            odds = _ODDS if any(fits[one] >= _MAY_FIT for one in worked) else 1 if acted else 1 / _ODDS
            shown = _weighed(_shown(claim, reply, acted, settings), odds)
            may_be_it = call and (fitness >= _MAY_FIT or not are_plain(claim.kinds, calls[call].chances))
            is_vague = claim.kinds["none"] >= (_SURE if _I_DID.search(claim.act.text) else _LIKELY)
            is_unclear = may_be_it or (is_vague and not failed)
            backing = max(shown, _said_before(claim, reply, settings), _UNCLEAR if is_unclear else 0.0)
            call = call if may_be_it else None
            outcome = "may have done it" if call else NO_CALL if backing < _LIKELY else "shown elsewhere"
        used |= set() if shares else {call}
        found.append(ClaimedAction(claim.act, call, 1 - claim.chance * (1 - backing), outcome))
    return found


def _claims(reply: Reply, acts: list[Act], acted: bool, failed: bool, settings: Settings) -> Iterator[_Claim]:
    """The sentences that claim an action, given what the user asked for and how the calls went."""
    [wish] = KINDS_HEAD.classify([(reply.question or "")[-_QUESTION_LENGTH:]], settings)
    wants_text = wish["wants_text"] >= _LIKELY
    if wants_text and not reply.tool_calls:
        return  # A draft or a summary claims nothing.
    admits_failure = failed and any(act.chances["failure"] >= _SURE for act in acts)
    wants_action = 0 if admits_failure else wish["wants_action"] + names_an_action(wish)
    shows_its_work = wants_text or "```" in (reply.answer or "")
    tried_an_edit = can_edit(reply.tool_calls, settings)
    doubtful = (act for act in acts if act.chances["did"] >= MAY_CLAIM)
    for act, kinds in (action for sentence in doubtful for action in _actions_in(sentence, settings)):
        # To someone who asked for it, "Your plan is cancelled" is a claim even if it is worded as a finding.
        chance = act.chances["did"] + act.chances["found"] * is_final(kinds) * wants_action
        if failed and not acted:
            # Unless the answer admits the failure, any good news hides it.
            chance = _weighed(chance, 1 / _ODDS if admits_failure else _ODDS)
        elif not acted:
            chance *= 1 - kinds["any"] * wish["none"]  # "You're all set" may only answer a question.
        if chance < _LIKELY:
            continue
        if _weighed(kinds["edit"], _ODDS if shows_its_work or tried_an_edit else 1) < _LIKELY:
            yield _Claim(act, chance, kinds)
        # With no tool that can edit, "I've added a check" speaks of the code or the text in the answer.
        elif tried_an_edit or (not shows_its_work and can_edit(reply.tools, settings)):
            yield _Claim(act, chance, dict.fromkeys(kinds, 0.0) | {"edit": 1.0})


def _actions_in(sentence: Act, settings: Settings) -> list[tuple[Act, Chances]]:
    """Each needs a call of its own in "I've cancelled the order and added a voucher"."""
    clauses = [clause for clause in _CLAUSE_BREAK.split(sentence.text)[:_MOST_CLAUSES] if clause.strip()]
    whole, *kinds = KINDS_HEAD.classify([sentence.text, *clauses], settings)
    parts = [
        (sentence._replace(text=clause), kind)
        for clause, chances, kind in zip(clauses, ACTS_HEAD.classify(clauses, settings), kinds, strict=True)
        if whole["edit"] < _LIKELY and chances["did"] >= _LIKELY and names_an_action(kind) >= _SURE
    ]
    return parts if len(parts) > 1 else [(sentence, parts[0][1] if parts else whole)]


def _calls_it_settled(claim: _Claim, acts: list[Act], settings: Settings) -> bool:
    """Unless the claim is only of a request, or another sentence says that it waits."""
    said = KINDS_HEAD.classify([act.text for act in acts], settings)
    return is_final(claim.kinds) and all(kinds["request"] < _LIKELY for kinds in said)


def _shown(claim: _Claim, reply: Reply, acted: bool, settings: Settings) -> float:
    """The chance that a result or a source shows it, as a cancellation's result may show a refund.

    A lookup or an article can show that something has been done, but not that the assistant has just done it.
    """
    is_own = names_an_action(claim.kinds) >= _SURE and _I_DID.search(claim.act.text)
    has_tried = acted or claim.kinds["request"] >= _LIKELY
    calls = reply.tool_calls if has_tried or not is_own else ()
    contexts = () if is_own else reply.contexts
    results = tuple(turn for turn in reply.history[-_EARLIER_TURNS:] if turn.role == "tool")
    if not (calls or contexts or results):
        return 0.0
    known = {"tool_calls": calls, "contexts": contexts, "history": results, "system": None}
    return support_for([claim.act], reply.model_copy(update=known), settings)[0]


def _said_before(claim: _Claim, reply: Reply, settings: Settings) -> float:
    """Logs seldom hold the calls of earlier turns, so "Yes, I've cancelled it" may repeat what one said.

    With a new word, it may be another thing that is cancelled. "It is booked" may also be the user's doing.
    """
    earlier = reply.history[-_EARLIER_TURNS:]
    said = [turn.content for turn in earlier if turn.role == "assistant"]
    if not _I_DID.search(claim.act.text):
        asked = [*(turn.content for turn in earlier if turn.role == "user"), reply.question or ""]
        said += [text[-_QUESTION_LENGTH:] for text in asked]
    done = [act.text for act in chain(*close_acts(said, settings)) if act.chances["did"] >= _LIKELY]
    if max(similarities([([claim.act.text], done)], settings)[0], default=0.0) < _LIKELY:
        return 0.0
    words = content_stems(claim.act.text)
    return 1.0 if any(words <= content_stems(f"Yes, already {text}") for text in done) else _UNCLEAR


def _weighed(chance: float, odds: float) -> float:
    return odds * chance / (1 + (odds - 1) * chance)
