"""How long a text is, and how hard to read."""

import re

from reportcard.text.sentences import sentences
from reportcard.text.terms import UNSPACED

_TOKEN = re.compile(rf"[{UNSPACED}]|[^\s|{UNSPACED}]+")
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")
_VOWELS = re.compile(r"[aeiouy]+")
_SILENT_ENDING = re.compile(r"(?:[^aeiouyl]e|[aeiouy]le|[^aeiouytd]ed|[^aeiouyscxzghl]es)$")


def word_spans(text: str) -> list[tuple[int, int]]:
    """Where each word stands. Bullets, dashes and the rules of a table are not words."""
    return [token.span() for token in _TOKEN.finditer(text) if _LETTER_OR_DIGIT.search(token[0])]


def reading_grade(text: str) -> float:
    """The Flesch-Kincaid grade: the years of school that an English text asks of its reader."""
    words = [text[start:end] for start, end in word_spans(text)]
    if not words:
        return 0.0
    words_per_sentence = len(words) / max(1, len(sentences(text)))
    syllables_per_word = sum(map(_syllables, words)) / len(words)
    return max(0.0, 0.39 * words_per_sentence + 11.8 * syllables_per_word - 15.59)


def _syllables(word: str) -> int:
    letters = "".join(filter(str.isalpha, word.lower()))
    return max(1, len(_VOWELS.findall(letters)) - bool(_SILENT_ENDING.search(letters)))
