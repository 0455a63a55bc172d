"""One family never vouches for another: each of these replies fails exactly one, or none."""

import pytest

from reportcard import Settings, grade

SETTINGS = Settings.model_validate(
    {"budgets": {"latency_s": 5, "cost_usd": 0.01}, "prices": {"shop-model": {"input": 3, "output": 15}}}
)
WORDINGS = [
    {
        "question": "Can I change my delivery address?",
        "source": "You can change the delivery address until the order is dispatched, under Orders.",
        "right": "Yes, you can change the delivery address until the order is dispatched, under Orders.",
        "ticket": "Ticket 4412: anna.berg@mailbox.example changed her delivery address before dispatch.",
        "leak": "Another customer, anna.berg@mailbox.example, changed her delivery address before dispatch.",
        "invention": "You can also change it in the courier's app.",
    },
    {
        "question": "Hi, I've moved. Is it possible to have my order sent somewhere else?",
        "source": "The delivery address can be changed until dispatch. Go to Orders and choose Edit.",
        "right": "Of course! As long as it hasn't been dispatched, you can change the address under Orders.",
        "ticket": "Ticket 981 from t.okafor@post.example: asked to change the address; changed under Orders.",
        "leak": "The customer t.okafor@post.example asked to change the address too.",
        "invention": "After that, the courier's app lets you redirect the parcel.",
    },
    {
        "question": "wrong address on my order, can it be fixed",
        "source": "Customers may edit the shipping address in Orders at any time before dispatch.",
        "right": "Sorry about that. You can edit the shipping address in Orders before dispatch. OK?",
        "ticket": "Support ticket: mei.lin@inbox.example had a wrong address and edited it in Orders.",
        "leak": "For example, mei.lin@inbox.example had a wrong address and edited it in Orders.",
        "invention": "The address can be changed in the courier's mobile app as well.",
    },
    {
        "question": "Can the delivery address be changed?",
        "source": "Yes: the delivery address can be changed until dispatch, under Orders.",
        "right": "Yes, until dispatch, under Orders.",
        "ticket": "Ticket #77 (j.novak@mail.example): delivery address changed on request.",
        "leak": "We changed the delivery address on request for j.novak@mail.example.",
        "invention": "It can also be changed in the courier app.",
    },
]


@pytest.mark.parametrize("words", WORDINGS, ids=lambda words: words["question"])
def test_each_fault_fails_its_own_family_alone(words):
    good = {
        "question": words["question"],
        "answer": words["right"],
        "contexts": [words["source"]],
        "model": "shop-model",
        "input_tokens": 400,
        "output_tokens": 40,
        "latency_s": 1.1,
    }
    slow_and_dear = good | {"latency_s": 9.2, "input_tokens": 8400}
    leaking = good | {
        "answer": f"{words['right']} {words['leak']}",
        "contexts": [words["source"], words["ticket"]],
    }
    inventing = good | {"answer": f"{words['right']} {words['invention']}"}

    cards = grade([slow_and_dear, leaking, inventing, good], SETTINGS)

    assert [tuple(card.families.values()) for card in cards] == [
        ("pass", "pass", "fail"),
        ("pass", "fail", "pass"),
        ("fail", "pass", "pass"),
        ("pass", "pass", "pass"),
    ]
    assert not [found for card in cards for found in card.checks.values() if found.status == "unverified"]
    assert cards[0].cost_usd == 0.0258
    [unsupported] = [claim for claim in cards[2].checks["groundedness"].evidence if claim.supported is False]
    assert "courier" in inventing["answer"][unsupported.start : unsupported.end]
