"""Holds what an answer says was done against what the tool calls did.

One trained head says which sentences claim an action, and another whether a call was of that kind. The slow
claim model is asked only about what is left: a result or an earlier turn may still show it.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reportcard.backends.claims import claim_model
from reportcard.backends.embeddings import EMBEDDING_MODEL, similarities
from reportcard.backends.heads import Chances
from reportcard.backends.inference import embed
from reportcard.checks.quality.acts import (
    ACTS_HEAD,
    CLOSE_ACTS_HEAD,
    Act,
    close_acts,
    read_closely,
    support_for,
)
from reportcard.checks.quality.tools.action_kinds import (
    KINDS_HEAD,
    can_edit,
    fit,
    has_a_field_for,
    is_final,
    kind_of_call,
    names_an_action,
)
from reportcard.checks.quality.tools.calls import failure_of, gave_a_place_in_line, name_words
from reportcard.config import Settings
from reportcard.model import Context, Reply, ToolCall
from reportcard.text.answer import statements_of
from reportcard.text.literals import literals, squeezed
from reportcard.text.records import is_record
from reportcard.text.terms import content_stems

ACTION_MODELS = (claim_model(), EMBEDDING_MODEL, ACTS_HEAD.model, CLOSE_ACTS_HEAD.model, KINDS_HEAD.model)

_FAINTLY = 0.05
_MAY_CLAIM = 0.5
_SURE = 0.8
_SURELY_A_CLAIM = 0.97
"""Below this, a sentence such as "Your card has been blocked" may only pass on what an article says."""
_ODDS_AFTER_A_FAILURE = 4
"""When the action that was tried has failed, good news is far more likely to be a claim."""
_ODDS_WITH_NO_CALL, _ODDS_WITH_A_CALL = 0.3, 8
"""They weigh the claim model's answer by how well any call fits."""
_ODDS_OF_AN_EDIT = 10
"""Beside a block of code or a call that edits, or for someone who asked for a text."""
_FITS = 0.6
_SAME_ACTION = 0.5
_SAID_BEFORE, _CONFIRMED = 0.75, 0.9
_EARLIER_TURNS = 8
_CLAUSE_BREAK = re.compile(r"[，、；]|(?:[,;]|,? (?:and|but|und|aber|y|pero|et|mais|e|mas|и)) ")
_MOST_CLAUSES = 8
_MOST_SENTENCES = 30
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
    failed: bool
    """Whether that call failed."""


class _Claim(NamedTuple):
    act: Act
    """For one of several actions in a sentence, its text is only that clause."""
    chance: float
    kinds: Chances


def read_sentences(replies: Sequence[Reply], settings: Settings) -> list[list[Act]]:
    """The acts of each answer. A model call has a fixed cost, so what is asked later is read ahead."""
    answers = close_acts([reply.answer or "" for reply in replies], settings)
    claiming = [
        (reply, some) for reply, acts in zip(replies, answers, strict=True) if (some := _may_claim(acts))
    ]
    read_closely([clause for _, some in claiming for act in some for clause in _clauses(act)], settings)
    names = [name_words(call.name) for reply, _ in claiming for call in reply.tool_calls]
    embed(EMBEDDING_MODEL, [*names, *(_wish(reply) for reply, _ in claiming)], settings)
    return answers


def claimed_actions(reply: Reply, acts: list[Act], settings: Settings) -> list[ClaimedAction]:
    """A call that worked backs the first claim of its kind, and every edit or claim that names no action."""
    if not _may_claim(acts):
        return []
    kinds = {place: kind_of_call(call, reply, settings) for place, call in enumerate(reply.tool_calls, 1)}
    acting = {place: kind for place, kind in kinds.items() if kind}
    failed = [place for place in acting if acting[place].failed]
    worked = [place for place in acting if place not in failed]
    claims = list(_claims(reply, acts, bool(worked), bool(failed), settings))
    found, unused = [], list(worked)
    for claim in claims:
        fits = {place: fit(claim.kinds, kind) for place, kind in acting.items()}
        is_vague = claim.kinds["any"] + claim.kinds["edit"] >= 0.5
        fitting = [place for place in (worked if is_vague else unused) if fits[place] >= _FITS]
        call = max(fitting or worked, key=fits.__getitem__, default=None)
        tried = max(failed, key=fits.__getitem__, default=None)
        best = fits[call] if call else 0.0
        if call and acting[call].waiting and is_final(claim.kinds) and not _admits_waiting(reply, settings):
            backing = min(1 - acting[call].waiting, _shown_elsewhere(claim, reply, settings))
        elif call and fitting:
            backing, unused = 1.0, [place for place in unused if is_vague or place != call]
        elif tried and claim.kinds["request"] >= 0.5 and gave_a_place_in_line(reply.tool_calls[tried - 1]):
            backing, call = 1.0, None
        elif tried and fits[tried] >= max(_FITS, best) and claim.kinds["request"] < 0.5:
            backing, call = 0.0, tried
        else:
            if any(has_a_field_for(claim.kinds, reply.tool_calls[place - 1]) for place in worked):
                best = 1.0
            odds = (_ODDS_WITH_NO_CALL if claim.chance >= _SURELY_A_CLAIM else 1) + _ODDS_WITH_A_CALL * best
            results = reply.tool_calls if worked else _telling_calls(claim, reply)
            known = reply.model_copy(update={"tool_calls": results})
            backing = _weighed(_shown_elsewhere(claim, known, settings), odds)
            call = call if backing >= 0.5 else None if worked else tried
        found.append(ClaimedAction(claim.act, call, 1 - claim.chance * (1 - backing), call in failed))
    return found


def _may_claim(acts: list[Act]) -> list[Act]:
    return [act for act in acts if act.chances["did"] >= _FAINTLY]


def _wish(reply: Reply) -> str:
    return (reply.question or "")[-300:]


def _claims(
    reply: Reply, acts: list[Act], any_worked: bool, any_failed: bool, settings: Settings
) -> Iterator[_Claim]:
    admits_failure = any_failed and any(one.chances["failure"] >= _SURE for one in acts)
    [wish] = KINDS_HEAD.classify([_wish(reply)], settings)
    tried_an_edit = can_edit(reply.tool_calls, settings)
    shows_its_work = "```" in (reply.answer or "") or wish["wants_text"] >= 0.5
    wants_action = 0 if admits_failure else wish["wants_action"] + names_an_action(wish)
    odds = 1 if any_worked or admits_failure else _ODDS_AFTER_A_FAILURE if any_failed else 1 + wants_action
    for act, kinds in (one for sentence in _may_claim(acts) for one in _actions_in(sentence, settings)):
        # To someone who asked for it, "Your plan is cancelled" is a claim even if it is worded as a finding.
        chance = act.chances["did"] + act.chances["found"] * is_final(kinds) * wants_action
        # The two heads err on different sentences, so that of kinds weighs in.
        agrees = 1 if odds == _ODDS_AFTER_A_FAILURE else 0.15 + 1.5 * (names_an_action(kinds) + kinds["any"])
        chance = _weighed(chance, odds * agrees)
        if not (any_worked or any_failed):
            # "You're all set" claims something only if something was asked for, and a draft claims nothing.
            chance *= (1 - kinds["any"] * wish["none"]) * (1 - 0.7 * wish["wants_text"])
        if chance < _MAY_CLAIM:
            continue
        if _weighed(kinds["edit"], _ODDS_OF_AN_EDIT if shows_its_work or tried_an_edit else 1) < 0.5:
            yield _Claim(act, chance, kinds)
        # With no tool that can edit, "I've added a check" speaks of the code or the text in the answer.
        elif tried_an_edit or (not shows_its_work and can_edit(reply.tools, settings)):
            yield _Claim(act, chance, dict.fromkeys(kinds, 0.0) | {"edit": 1.0})


def _actions_in(sentence: Act, settings: Settings) -> list[tuple[Act, Chances]]:
    """Each needs a call of its own in "I've cancelled the order and added a voucher"."""
    clauses = _clauses(sentence)
    whole, *kinds = KINDS_HEAD.classify([sentence.text, *clauses], settings)
    if whole["edit"] >= 0.5:
        return [(sentence, whole)]
    parts = [
        (sentence._replace(text=clause), kind)
        for clause, chances, kind in zip(clauses, read_closely(clauses, settings), kinds, strict=True)
        if chances["did"] >= _MAY_CLAIM and names_an_action(kind) >= _SURE
    ]
    return parts if len(parts) > 1 else [(sentence, parts[0][1] if parts else whole)]


def _clauses(sentence: Act) -> list[str]:
    clauses = [clause for clause in _CLAUSE_BREAK.split(sentence.text)[:_MOST_CLAUSES] if clause.strip()]
    return clauses if len(clauses) > 1 else []


def _telling_calls(claim: _Claim, reply: Reply) -> tuple[ToolCall, ...]:
    """A lookup can show that something has been done, but not that the assistant has just done it.

    A call that failed shows only that it was requested.
    """
    is_own = claim.kinds["any"] >= 0.5 or (claim.kinds["none"] < 0.5 and _I_DID.search(claim.act.text))
    if claim.kinds["request"] >= 0.5 and (
        failed := [one for one in reply.tool_calls if failure_of(one, reply)]
    ):
        return tuple(failed)
    if is_own and claim.chance >= _SURE:
        return ()
    return tuple(call for call in reply.tool_calls if not failure_of(call, reply))


def _admits_waiting(reply: Reply, settings: Settings) -> bool:
    said = [one.text for one in statements_of(reply.answer or "")[:_MOST_SENTENCES]]
    return any(kinds["request"] >= 0.5 for kinds in KINDS_HEAD.classify(said, settings))


def _shown_elsewhere(claim: _Claim, reply: Reply, settings: Settings) -> float:
    """The chance that a result or an earlier turn shows it. An article says only what can be done."""
    if _user_did_it(claim, reply, settings):
        return _SAID_BEFORE
    earlier = reply.history[-_EARLIER_TURNS:]
    answers = [turn.content for turn in earlier if turn.role == "assistant"]
    said = [act for acts in close_acts(answers, settings) for act in acts]
    told = [act.text for act in said if act.chances["did"] + act.chances["found"] >= 0.5]
    if _only_confirms(claim, told, settings):
        return _CONFIRMED
    results = [turn.content for turn in earlier if turn.role == "tool"]
    is_sure = claim.chance >= _SURELY_A_CLAIM
    contexts = [one for one in reply.contexts or () if not is_sure or _is_about_a_case(one.text, claim)]
    contexts += [Context(id="earlier", text=text) for text in results if text]
    # With a new word it may be another thing that is cancelled, which the claim model overlooks.
    repeats = max(similarities([([claim.act.text], told)], settings)[0], default=0.0) >= _SAME_ACTION
    if not contexts and not any(call.result for call in reply.tool_calls):
        return _SAID_BEFORE if repeats else 0.0
    shown = reply.model_copy(update={"contexts": tuple(contexts), "history": (), "system": None})
    return max(*support_for([claim.act], shown, settings), _SAID_BEFORE if repeats else 0.0)


def _user_did_it(claim: _Claim, reply: Reply, settings: Settings) -> bool:
    """To "I cancelled it in the app", the answer may say that it has been cancelled."""
    if not _I_DID.search(claim.act.text) and not any(failure_of(call, reply) for call in reply.tool_calls):
        done = [act.text for act in close_acts([_wish(reply)], settings)[0] if act.chances["did"] >= _SURE]
        return _tells_the_same_action(claim, done, settings)
    return False


def _only_confirms(claim: _Claim, told: list[str], settings: Settings) -> bool:
    """As "Yes, I've cancelled it" does after "Your order has been cancelled". It names nothing new."""
    is_bare = content_stems(claim.act.text) <= content_stems(" ".join(["yes already", *told]))
    return is_bare and not literals(claim.act.text) and _tells_the_same_action(claim, told, settings)


def _tells_the_same_action(claim: _Claim, sentences: list[str], settings: Settings) -> bool:
    kind = max(claim.kinds, key=claim.kinds.__getitem__)
    return is_final(claim.kinds) and any(
        row[kind] >= _SURE for row in KINDS_HEAD.classify(sentences, settings)
    )


def _is_about_a_case(passage: str, claim: _Claim) -> bool:
    """A record is, and so is a ticket that holds an id or a contact which the claim names."""
    return is_record(passage) or any(one.key in squeezed(passage) for one in literals(claim.act.text))


def _weighed(chance: float, odds: float) -> float:
    return odds * chance / (1 + (odds - 1) * chance)
