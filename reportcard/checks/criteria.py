"""Each of a team's criteria is a check of its own, which only the judge can decide."""

from reportcard.checks.base import Check
from reportcard.config import Settings
from reportcard.config.criteria import load_criteria
from reportcard.digest import digest


def criteria_checks(settings: Settings) -> list[Check]:
    return [
        Check(
            name=name,
            family=criterion.family,
            about=criterion.rule,
            reads=("answer",),
            needs_judge=True,
            version=digest(criterion.model_dump(exclude={"axis", "family"})),
        )
        for name, criterion in load_criteria(settings).criteria.items()
    ]
