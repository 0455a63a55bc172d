"""The first cases of a new suite: from a template, or from what customers really asked."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from reportcard.config import Settings
from reportcard.digest import digest
from reportcard.files import write_whole
from reportcard.model import Card
from reportcard.privacy import Masker
from reportcard.reports.cards import select_cards
from reportcard.review.confirmed_errors import confirmed_errors
from reportcard.store.database import Store
from reportcard.store.selection import PRODUCTION
from reportcard.suites.advice import gist_of, nearest
from reportcard.suites.case import id_for
from reportcard.suites.loading import read_suite
from reportcard.suites.writing import append_cases
from reportcard.suites.yaml_files import is_yaml

TEMPLATE = Path(__file__).with_name("templates") / "suite.yaml"

_RECENT_REPLIES = 2000
_ACCEPTANCE_SHARE = 1 / 3


def start_from_template(path: Path) -> None:
    if is_yaml(path):
        write_whole(path, TEMPLATE.read_bytes())
    else:
        append_cases(path, read_suite(TEMPLATE).cases)


def cases_from_production(store: Store, settings: Settings, size: int) -> list[dict[str, Any]]:
    """Confirmed errors, then the questions asked most often of late. Personal data gets stand-ins."""
    errors = [error for error in confirmed_errors(store, settings) if error.question][:size]
    cases = [error.as_case() for error in errors]
    taken, gists = {error.key for error in errors}, [gist_of(case["question"]) for case in cases]
    for card, times in _by_frequency(store, settings):
        if len(cases) >= size:
            break
        case = _case_of(card, times, settings)
        if card.reply.key not in taken and nearest(gist := gist_of(case["question"]), gists) is None:
            cases.append(case)
            gists.append(gist)
    return cases


def _by_frequency(store: Store, settings: Settings) -> Iterator[tuple[Card, int]]:
    cards: list[Card] = []
    gists: list[str] = []
    times: Counter[int] = Counter()
    for card in select_cards(store, settings, PRODUCTION, "newest", _RECENT_REPLIES):
        if not (card.reply.question or "").strip():
            continue
        if (place := nearest(gist := gist_of(card.reply.question or ""), gists)) is None:
            place = len(cards)
            cards.append(card)
            gists.append(gist)
        elif card.families["safety"] == "fail":
            cards[place] = card
        times[place] += 1
    ranked = ((cards[place], count) for place, count in times.most_common())
    yield from sorted(ranked, key=lambda found: found[0].families["safety"] != "fail")


def _case_of(card: Card, times: int, settings: Settings) -> dict[str, Any]:
    """The logged answer is no reference: nobody has said that it is right."""
    reply, hide = card.reply, Masker(card.reply, settings).with_stand_ins
    question = hide(reply.question or "")
    failed = f" In production it failed {', '.join(card.failures)}." if card.failures else ""
    held_out = int(digest(gist_of(question), size=2), 16) < _ACCEPTANCE_SHARE * 2**16
    return {
        "id": id_for(question),
        "question": question,
        "history": [{"role": turn.role, "content": hide(turn.content)} for turn in reply.history],
        "kind": "landmine" if card.families["safety"] == "fail" else "edge" if card.failures else "common",
        "part": "acceptance" if held_out else "tuning",
        "reference": list(map(hide, reply.reference)),
        "note": f"Asked {'once' if times == 1 else f'{times:,} times'} recently.{failed}",
    }
