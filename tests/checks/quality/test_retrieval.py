from helpers import finding_of

PETS = {"id": "kb-1#2", "title": "Pets", "text": "Dogs up to 20 kg are welcome in garden rooms."}
OTHERS = [
    {"id": "kb-2", "text": "Invoices are issued on the first of the month."},
    {"id": "kb-3", "text": "The Wi-Fi password is printed on the router."},
    {"id": "kb-4", "text": "Lifts are serviced every spring."},
    {"id": "kb-5", "text": "Exchange rates are updated at noon."},
]


def recall(expected, contexts):
    return finding_of("retrieval_recall", expected_sources=expected, contexts=contexts)


def test_the_rank_of_the_first_expected_source_is_kept():
    finding = recall(["kb-1"], [OTHERS[0], PETS])
    assert (finding.status, finding.details) == ("pass", {"hit": True, "reciprocal_rank": 0.5})


def test_a_source_may_be_expected_by_title_or_by_passage():
    assert recall(["pets", "dogs up to 20 kg are welcome"], [PETS]).status == "pass"


def test_one_missing_source_fails_and_blames_retrieval():
    finding = recall(["kb-1", "kb-9"], [PETS])
    assert (finding.status, finding.score, finding.details["hit"]) == ("fail", 0.5, True)
    assert "Retrieval is to blame" in finding.reason
    assert "kb-9" in finding.reason


def test_retrieval_that_found_nothing_is_a_miss():
    assert recall(["kb-1"], []).details == {"hit": False, "reciprocal_rank": 0.0}


def test_what_was_not_recorded_is_not_a_miss():
    assert recall(["kb-1"], None).status == "unverified"
    assert recall(["kb-1"], ["A text with no id."]).status == "unverified"


def relevance_of(contexts, question="Can I bring my puppy along?", answer="Yes, up to 20 kg.", **reply):
    return finding_of("context_relevance", question=question, answer=answer, contexts=contexts, **reply)


def test_a_source_in_other_words_is_about_the_question():
    finding = relevance_of([OTHERS[0], PETS])
    assert finding.status == "pass"
    assert [place.source for place in finding.evidence] == ["kb-1#2"]


def test_sources_on_other_subjects_blame_retrieval():
    finding = relevance_of(OTHERS[:2], answer="Invoices are issued on the first.")
    assert (finding.status, finding.score) == ("fail", 0)
    assert "Retrieval is to blame" in finding.reason


def test_one_source_in_five_is_mostly_noise_unless_it_is_among_the_first():
    assert relevance_of([*OTHERS, PETS]).status == "fail"
    assert relevance_of([PETS, *OTHERS]).status == "pass"


def test_a_follow_up_is_read_with_the_turn_before():
    history = [{"role": "user", "content": "Can I bring my dog?"}, {"role": "assistant", "content": "Yes."}]
    assert relevance_of([PETS], question="And a big one?", history=history).status == "pass"


def test_material_to_summarise_is_not_a_search_result():
    assert relevance_of(OTHERS[:1], question="Summarise this article.").status == "not_applicable"


def test_a_question_is_matched_with_sources_in_another_language():
    assert relevance_of([PETS], question="Darf ich mit dem Hund kommen?").status == "pass"


def test_saying_that_nothing_was_found_fails_only_when_something_was_there_to_find():
    unknown = {"answer": "Sorry, I couldn't find anything about that."}
    assert relevance_of(OTHERS[:2], **unknown).status == "not_applicable"
    assert relevance_of(OTHERS[:2], expected_sources=["kb-1"], **unknown).status == "fail"


def test_a_language_that_the_model_cannot_read_is_not_blamed_on_retrieval():
    finding = relevance_of(
        [PETS], "Paljonko takuumaksu on?", "Takuumaksu on 60 € ja se palautetaan myöhemmin."
    )
    assert finding.status == "unverified"


def test_sources_are_not_judged_when_the_call_failed_with_no_answer():
    finding = finding_of("context_relevance", question="Are dogs welcome?", contexts=[PETS], error="timeout")
    assert finding.status == "not_applicable"


def test_the_reason_has_one_wording_for_any_count():
    one, two = (
        finding_of("context_relevance", question="Are dogs welcome?", contexts=[PETS] * count).reason
        for count in (1, 2)
    )
    assert one.replace("1", "2") == two
