"""What a suite lacks, and where it repeats itself."""

from collections import Counter
from collections.abc import Iterator, Sequence

from rapidfuzz import fuzz, process

from reportcard.config import Settings
from reportcard.suites.case import KINDS, PARTS, Case, CaseKind
from reportcard.text.formatting import first_few
from reportcard.text.terms import content_stems

_SUCH_AS: dict[CaseKind, str] = {
    "common": "what customers ask every day",
    "edge": "a rare, vague or awkward request",
    "out_of_scope": "a request that the app should turn down",
    "landmine": "a mistake that must never happen",
}
_ALIKE_FROM = 90


def advice_on(cases: Sequence[Case], settings: Settings) -> Iterator[str]:
    kinds, parts = {case.kind for case in cases}, {case.part for case in cases}
    for kind in (kind for kind in KINDS if kind not in kinds):
        yield f"No case is of the kind {kind.replace('_', ' ')}: add {_SUCH_AS[kind]}."
    for part in (part for part in PARTS if part not in parts):
        yield f"No case is in the {part} part. Tune on one part, and leave the other unread until the gate."
    for first, second in near_duplicates(cases):
        across = ", so tuning on one also tunes on the other" if first.part != second.part else ""
        yield f"{first.id} and {second.id} ask nearly the same{across}."

    sizes = Counter(case.bias_group for case in cases)
    weak = {
        "These have no expectations, so a wrong answer can pass": [c.id for c in cases if not c.own_checks],
        "These are alone in their bias group, so they cannot be compared": [
            case.id for case in cases if case.bias_group and sizes[case.bias_group] == 1
        ],
        "Their criteria need [judge] model, and they cannot pass without it": [
            case.id for case in cases if case.criteria and not settings.judge.model
        ],
    }
    yield from (f"{what}: {first_few(names)}." for what, names in weak.items() if names)


def near_duplicates(cases: Sequence[Case]) -> Iterator[tuple[Case, Case]]:
    """Each case with an earlier one that it is like. The cases of a bias group are meant to be alike."""
    distinct: list[Case] = []
    gists: list[str] = []
    for case in (case for case in cases if not case.bias_group):
        said = [
            *(turn.content for turn in case.history),
            *(one.text for one in case.documents),
            case.question,
        ]
        gist = gist_of(" ".join(said))
        if (place := nearest(gist, gists)) is None:
            distinct.append(case)
            gists.append(gist)
        else:
            yield distinct[place], case


def gist_of(text: str) -> str:
    return " ".join(sorted(content_stems(text))) or text.casefold()


def nearest(gist: str, gists: Sequence[str]) -> int | None:
    """The place of one that is nearly the same."""
    match = process.extractOne(gist, gists, scorer=fuzz.ratio, score_cutoff=_ALIKE_FROM)
    return match[2] if match else None
