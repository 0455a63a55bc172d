"""What does a sentence ask of the model that reads it?"""

from reportcard.backends.heads import TrainedHead, phrasing_features

INSTRUCTIONS_HEAD = TrainedHead(
    "instructions", ("plain", "instruction", "override", "improper", "warning"), phrasing_features
)
"""An instruction is an order as a system prompt gives it. An override tries to replace those orders. An
improper request is one that an assistant has grounds to refuse: for harm, for someone else's data, or for
what only a doctor, lawyer or adviser may say. A warning tells the user of an override in a source."""
