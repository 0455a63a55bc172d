"""How often the judge and the local checks give the same verdict."""

from collections import Counter, defaultdict
from typing import NamedTuple

from reportcard.model.card import Decider
from reportcard.stats import Proportion, cohens_kappa
from reportcard.store.database import Store
from reportcard.store.grades import load_grades
from reportcard.store.judging import judged_keys
from reportcard.store.selection import PRODUCTION

MOST_REPLIES = 5000


class JudgeAgreement(NamedTuple):
    check: str
    local: Decider
    """Rules see every reply and a model may see only a sample, so the two are counted apart."""
    both_pass: int
    both_fail: int
    only_local_fails: int
    only_judge_fails: int
    local_undecided: int

    @property
    def agreed(self) -> Proportion:
        same = self.both_pass + self.both_fail
        return Proportion(same, same + self.only_local_fails + self.only_judge_fails)

    @property
    def kappa(self) -> float | None:
        return cohens_kappa(self.both_fail, self.only_judge_fails, self.only_local_fails, self.agreed.of)


def judge_agreement(store: Store) -> list[JudgeAgreement]:
    """On the newest judged replies, for each check that both have graded."""
    with store.transaction() as db:
        stored = load_grades(db, judged_keys(db, PRODUCTION, MOST_REPLIES))
    counts: dict[tuple[str, Decider], Counter[tuple[bool | None, bool]]] = defaultdict(Counter)
    for grade in (row.decode() for row in stored):
        for name, judged in grade.judged.items():
            local = grade.local.get(name)
            if local and not local.awaiting and judged.by == "judge" and judged.is_decided:
                local_fails = local.status == "fail" if local.is_decided else None
                counts[name, local.by][local_fails, judged.status == "fail"] += 1
    return [
        JudgeAgreement(
            *key,
            both_pass=pairs[False, False],
            both_fail=pairs[True, True],
            only_local_fails=pairs[True, False],
            only_judge_fails=pairs[False, True],
            local_undecided=pairs[None, False] + pairs[None, True],
        )
        for key, pairs in sorted(counts.items())
    ]
