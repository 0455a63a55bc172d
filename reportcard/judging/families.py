"""Which family a model is of. A judge tends to favour text written by its own kin."""

import re

_FAMILIES = {
    "GPT": r"(?:chat)?gpt|o[1-9]\b",
    "Claude": r"claude",
    "Gemini": r"gemini|gemma",
    "Llama": r"(?:code)?llama",
    "Mistral": r"mi[sx]tral|ministral|codestral|magistral",
    "DeepSeek": r"deepseek",
    "Qwen": r"qwen|qwq",
    "Grok": r"grok",
    "Command": r"command",
    "Nova": r"nova\b",
    "Phi": r"phi-?\d",
}


def family_of(model: str) -> str:
    """A model of no known family is a family of its own."""
    name = model.lower().rpartition("/")[2]
    return next((family for family, words in _FAMILIES.items() if re.search(rf"\b(?:{words})", name)), name)
