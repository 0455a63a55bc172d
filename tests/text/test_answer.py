import pytest
from hypothesis import given
from hypothesis import strategies as st

from reportcard.text.answer import prose_of, statements_of
from reportcard.text.records import records

CHAT = """## Returns
**Good news!** You can [start one here](https://shop.example.com/r).

These are left out:
- Underwear

| Method | Cost |
|---|---|
| Store | **Free** |

```python
fee = 3
```
"""


def test_headings_items_and_rows_are_statements_and_code_is_not():
    assert prose_of(CHAT).splitlines() == [
        "Returns:",
        "Good news!",
        "You can start one here (https://shop.example.com/r).",
        "These are left out:",
        "Underwear",
        "Method: Store; Cost: Free",
    ]


def test_an_item_knows_the_line_that_introduces_it():
    assert statements_of(CHAT)[4].lead_in == "These are left out:"


@pytest.mark.parametrize("reasoning", ["<think>It may be 14 days.</think>", "It may be 14 days.\n</think>\n"])
def test_reasoning_is_not_the_answer(reasoning):
    answer = f"{reasoning}You have 45 days."

    [statement] = statements_of(answer)

    assert answer[statement.start : statement.end] == "You have 45 days."


def test_reasoning_that_was_cut_off_leaves_no_answer():
    assert statements_of("<think>It may be 14 days, or") == ()


@pytest.mark.parametrize("frame", ["{}", "```json\n{}\n```"])
def test_of_json_only_the_text_for_the_user_is_read(frame):
    answer = frame.format(
        '{"answer": "It is \\"free\\".\\nCome by.", "sources": ["kb-1"], "confidence": 0.9}'
    )

    assert prose_of(answer) == 'It is "free".\nCome by.'


def test_json_with_no_message_is_read_field_by_field():
    answer = '{"title": "Parka", "bullets": ["Lifetime guarantee"], "confidence": 0.9}'

    assert prose_of(answer) == "title: Parka\nLifetime guarantee"


def test_a_nested_value_stays_with_its_parent():
    items = ", ".join(f'{{"name": "Lamp {n}", "options": {{"colour": "shade {n}"}}}}' for n in range(20))

    found = [record.text for record in records(f'{{"order_id": "W-1", "items": [{items}]}}')]

    assert "order id: W-1; items: name: Lamp 7, options (colour: shade 7)." in found


PIECES = [
    "Yes",
    " ",
    ". ",
    "\n",
    "\r",
    "- ",
    "| a |",
    "|---|",
    "**",
    "```",
    "{",
    "}",
    "[",
    "]",
    '"',
    ":",
    "\\n",
    "。",
]


@given(st.lists(st.sampled_from(PIECES) | st.characters(), max_size=30).map("".join))
def test_statements_and_records_lie_inside_any_text(text):
    for wrapped in (text, f'{{"a": {text}}}'):
        assert all(0 <= one.start < one.end <= len(wrapped) for one in statements_of(wrapped))
        assert all(0 <= one.start < one.end <= len(wrapped) for one in records(wrapped))
