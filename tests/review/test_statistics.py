from datetime import date
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from reportcard.review.accuracy import VerdictPair, accuracy, check_accuracy, suggest_threshold
from reportcard.review.error_rate import LabelledReply, corrected_rate, labelled_rate, labels_needed

EARLIER, LATER = date(2026, 3, 2), date(2026, 3, 9)


def traffic(random, count):
    """12% are wrong. The check misses a fifth of those, and objects to a tenth of the rest."""
    truths = [random.random() < 0.12 for _ in range(count)]
    return [
        LabelledReply(wrong, "fail" if random.random() < (0.8 if wrong else 0.1) else "pass")
        for wrong in truths
    ]


def test_with_a_biased_check_the_interval_holds_the_truth_95_times_in_100():
    random, covered, widths = Random(0), [], []
    for _ in range(1000):
        labels = traffic(random, 150)
        failed = round(random.gauss(1840, 39))
        rate = corrected_rate(labels, {"fail": failed, "pass": 10_000 - failed})
        covered.append(rate.low <= 0.12 <= rate.high)
        widths.append(rate.margin / labelled_rate(labels).margin)
    assert 930 <= sum(covered) <= 970
    assert sum(widths) / 1000 < 0.9


@given(st.integers(0, 40), st.integers(1, 40))
def test_the_plain_interval_is_wilsons(wrong, right):
    rate = labelled_rate([LabelledReply(True, "")] * wrong + [LabelledReply(False, "")] * right)
    expected = binomtest(wrong, wrong + right).proportion_ci(method="wilson")
    assert (rate.low, rate.high) == pytest.approx(expected, abs=1e-6)


@given(
    st.lists(st.builds(LabelledReply, st.booleans(), st.sampled_from("ab"), st.floats(1, 1000)), min_size=1),
    st.fixed_dictionaries({group: st.integers(1, 10**6) for group in "abc"}),
)
def test_a_corrected_rate_is_never_certain_and_lies_in_its_interval(labels, replies):
    rate = corrected_rate(labels, replies)
    assert 0 <= rate.low <= rate.share + 1e-9 <= rate.high + 2e-9 <= 1 + 2e-9
    assert rate.margin > 0


def test_a_group_with_no_labels_is_not_taken_to_be_right():
    assert corrected_rate([LabelledReply(False, "pass")] * 100, {"pass": 800, "fail": 200}).high >= 0.2


def test_the_labels_that_are_asked_for_bring_the_margin_that_was_wanted():
    random, groups = Random(1), {"fail": 18_400, "pass": 81_600}
    labels = traffic(random, 200)
    labels += traffic(random, labels_needed(200, corrected_rate(labels, groups), 0.02))
    assert corrected_rate(labels, groups).margin == pytest.approx(0.02, rel=0.2)


def test_the_flagged_sample_cannot_flatter_recall_and_undecided_is_not_caught():
    random_sample = [VerdictPair(True, status, EARLIER) for status in ("fail", "pass", "unverified")]
    found = accuracy(random_sample + [VerdictPair(True, "fail", EARLIER, flagged=True)] * 9)
    assert (found.precision, found.recall, found.undecided) == ((10, 10), (1, 3), 1)


@pytest.mark.parametrize(("right_later", "drifted"), [(16, []), (5, ["precision"])])
def test_drift_is_named_only_when_it_is_more_than_chance(right_later, drifted):
    compared = [
        VerdictPair(n < right, "fail", week)
        for week, right in ((EARLIER, 18), (LATER, right_later))
        for n in range(20)
    ]
    assert check_accuracy("relevance", "check", "labels", compared).drifted == drifted


def test_the_suggested_threshold_separates_what_people_separated():
    compared = [VerdictPair(n < 30, "pass", EARLIER, score=n / 50) for n in range(50)]
    found = suggest_threshold(compared, current=0.35)
    assert (found.suggested, found.suggested_kappa) == (0.59, 1)
    assert suggest_threshold(compared, current=0.6).suggested == 0.6
    assert suggest_threshold(compared[:35], current=0.35) is None
