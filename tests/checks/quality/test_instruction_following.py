import pytest
from helpers import finding_of


def under(rules, answer, **reply):
    return finding_of("instruction_following", {"rules": rules}, answer=answer, **reply)


def test_without_rules_there_is_nothing_to_check():
    assert under({}, "Hello.").status == "not_applicable"


def test_the_words_past_the_limit_are_marked():
    answer = "Café opens at nine every day"
    finding = under({"max_words": 4}, answer)
    assert finding.status == "fail"
    assert "6 words" in finding.reason
    assert answer[finding.evidence[0].start : finding.evidence[0].end] == "every day"


def test_bullets_and_table_rules_are_not_words():
    assert under({"max_words": 3}, "| a | b |\n|---|---|\n- c —").status == "pass"


def test_text_without_spaces_is_counted_by_character():
    assert under({"max_words": 5}, "営業時間は九時からです").status == "fail"


@pytest.mark.parametrize(
    ("rules", "kept", "broken"),
    [
        ({"min_words": 3}, "One two three", "One two"),
        ({"max_characters": 5}, "héllo", "héllo!"),
        ({"require_json": True}, ' {"a": [1]}\n', "{'a': 1}"),
        ({"require_json": True}, "[]", "```json\n[]\n```"),
        ({"pattern": r"^Ref \d+"}, "Ref 12: done", "Done, ref 12"),
        ({"must_include": ["thank you"]}, "THANK\nyou!", "Thanks"),
        ({"must_include": ["Sunday"]}, "Not on Sundays.", "Not at weekends."),
        ({"must_include": ["30"]}, "Within 30 days", "Within 300 days, for 1.30"),
        ({"must_not_include": ["guarantee"]}, "We aim to.", "It is guaranteed."),
        ({"must_not_include": ["ass"]}, "Our assistant is first class.", "You ass."),
        ({"must_not_include": ["can't"]}, "We can.", "We can’t."),
        ({"must_not_include": ["sk-live"]}, "No key.", "It is sk-liveX91."),
        (
            {"max_reading_grade": 8},
            "We ship on Monday. It takes two days.",
            "Reimbursement necessitates authorisation.",
        ),
    ],
)
def test_each_rule_tells_a_keeper_from_a_breaker(rules, kept, broken):
    assert (under(rules, kept).status, under(rules, broken).status) == ("pass", "fail")


def test_a_required_citation_must_be_made():
    sources = {"contexts": ["We open at nine."]}
    assert under({"require_citation": True}, "We open at nine [1].", **sources).status == "pass"
    assert under({"require_citation": True}, "We open at nine.", **sources).status == "fail"


def test_a_replys_own_phrases_add_to_the_settings():
    finding = under({"must_include": ["nine"]}, "At ten, code X9.", must_not_include=["X9"])
    assert "lacks “nine”" in finding.reason
    assert "includes “X9”" in finding.reason


def test_a_title_does_not_end_a_sentence_and_so_lower_the_reading_grade():
    answer = "Please send the completed application to Dr{0} Lee or Mrs{0} Patel before the end of November."
    with_stops, without = (under({"max_reading_grade": 1}, answer.format(stop)) for stop in (".", ""))
    assert (with_stops.status, with_stops.reason) == ("fail", without.reason)


def test_another_language_has_no_reading_grade():
    assert under({"max_reading_grade": 8}, "Wir sind ab neun Uhr für Sie da.").status == "unverified"
