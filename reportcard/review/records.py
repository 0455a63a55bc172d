"""The agreement report as JSON values."""

from typing import Any

from reportcard.review.accuracy import Accuracy, Share
from reportcard.review.agreement import AgreementReport


def agreement_json(report: AgreementReport) -> dict[str, Any]:
    rate = report.error_rate
    return {
        "error_rate": vars(rate) | {"by_checks": rate.by_checks.as_json(), "narrower_by": rate.narrower_by},
        "production_replies": report.production_replies,
        "rounds": [
            {
                "round": result.drawn.number,
                "replies": result.drawn.replies,
                "random": _sample(result.drawn.random, result.random),
                "flagged": _sample(result.drawn.flagged, result.flagged),
                "error_rate": result.rate,
            }
            for result in report.rounds
        ],
        "standings": [
            {"name": one.name, "kind": one.kind, "against": one.against, **_accuracy(one.overall)}
            | {"weeks": {str(week): _accuracy(found) for week, found in one.weeks.items()}}
            | {"drifted": one.drifted, "versions": one.versions}
            for one in report.standings
        ],
        "thresholds": {check: found and found._asdict() for check, found in report.thresholds.items()},
        "reviewers": [pair._asdict() | {"agreed": _share(pair.agreed)} for pair in report.reviewers],
    }


def _sample(drawn: list[str], wrong: list[bool]) -> dict[str, int]:
    return {"drawn": len(drawn), "reviewed": len(wrong), "wrong": sum(wrong)}


def _accuracy(found: Accuracy) -> dict[str, Any]:
    return found._asdict() | {"precision": _share(found.precision), "recall": _share(found.recall)}


def _share(share: Share) -> dict[str, Any]:
    return {"share": share.value, **share._asdict()}
