from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reportcard.text.language import is_english
from reportcard.text.sentences import sentences


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ask Dr. Lee. It costs $3.50.", ["Ask Dr. Lee.", "It costs $3.50."]),
        ("It is free.[2] Bring ID. [Visiting]", ["It is free.[2]", "Bring ID. [Visiting]"]),
        ("Steps:\n1. Open it\n- Shut it", ["Steps:", "Open it", "Shut it"]),
        ("Come at 9 a.m. on Monday. Thanks!", ["Come at 9 a.m. on Monday.", "Thanks!"]),
        ("Take size M. It fits.", ["Take size M.", "It fits."]),
        ("Ask for J. Smith today.", ["Ask for J. Smith today."]),
        (
            "I wrote to **Dr. Lee** today. *Mr. Fox* replied.",
            ["I wrote to **Dr. Lee** today.", "*Mr. Fox* replied."],
        ),
        (
            "It costs approx. £5, incl. VAT, Mon.–Fri. only.",
            ["It costs approx. £5, incl. VAT, Mon.–Fri. only."],
        ),
        ("Wait 5 min. Then restart.", ["Wait 5 min.", "Then restart."]),
        ("**Good news!** It fits.", ["**Good news!**", "It fits."]),
        (
            "Das Paket kommt am 3. Mai bei Ihnen an. Danke!",
            ["Das Paket kommt am 3. Mai bei Ihnen an.", "Danke!"],
        ),
        (
            "Wir sind ab 1. April, also bald, im 3. Stock. Es ist Zimmer 12. Bitte klingeln Sie.",
            ["Wir sind ab 1. April, also bald, im 3. Stock.", "Es ist Zimmer 12.", "Bitte klingeln Sie."],
        ),
        ("Nous avons prévenu M. Weber de son réveil.", ["Nous avons prévenu M. Weber de son réveil."]),
        ("返品は無料です。送料は別です。", ["返品は無料です。", "送料は別です。"]),
    ],
)
def test_text_is_split_where_a_reader_would_split_it(text, expected):
    assert [sentence.text for sentence in sentences(text)] == expected


def test_a_line_wrapped_in_mid_sentence_is_one_sentence():
    assert (
        len(sentences("Items bought in the sale can be returned to any of\nour stores within a week.")) == 1
    )


@given(st.text(alphabet=st.sampled_from("aB1 .!\n\r-[]é") | st.characters(), max_size=80))
def test_sentences_stand_at_their_offsets_and_never_overlap(text):
    found = sentences(text)
    assert all(text[start:end] == words for start, end, words in found)
    assert all(one.end <= other.start for one, other in pairwise(found))


@pytest.mark.parametrize(
    "text",
    [
        "Yes, PayPal is fine.",
        "I've let reception know.",
        "Leonardo da Vinci",
        "£6.95",
        "The café is in Los Angeles.",
    ],
)
def test_english_and_bare_names_can_be_read(text):
    assert is_english(text)


@pytest.mark.parametrize(
    "text",
    [
        "Der Versand kostet 9,50 €.",
        "Mejor no, porque encogería.",
        "Hediye kartları 24 ay geçerlidir.",
        "Nee, planten zijn niet verzekerd.",
        "Доставка бесплатная.",
        "返品は無料です。",
    ],
)
def test_other_languages_cannot(text):
    assert not is_english(text)
