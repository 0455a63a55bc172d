"""Reasons to look at a reply. A signal is never a verdict."""

SIGNALS = {
    "correction": "The customer said that it was wrong.",
    "repeat": "The customer asked the same again within 2 minutes.",
    "handoff": "The customer asked for a person, or was passed to one.",
    "agent_flag": "One of your agents flagged it.",
    "thumbs_down": "The customer gave it a thumbs down.",
    "thumbs_up": "The customer gave it a thumbs up.",
    "number_mismatch": "A number contradicts the table of facts.",
    "number_no_row": "No row of the table of facts fits a number.",
}
WARNING_SIGNALS = tuple(name for name in SIGNALS if name != "thumbs_up")
