"""Which language a text is in, and whether the local models can read it."""

import lzma
import re
from functools import cache
from io import BytesIO
from typing import Any

from reportcard.text.caching import cached_if_short

MODEL_LANGUAGES = frozenset(["en", "de", "es", "fr", "pt", "ja", "zh", "it", "nl", "pl", "tr", "ru", "ko"])
"""The languages of the sentences that the local models were trained on."""

# These are so close to a larger language that they would take its short texts.
_LOOK_ALIKES = "an ary arz eo ext fy gcf gcr gl guw la lb lij ltg nn oc pcm vec vo wa wuu yue zxx"
_SURE = 0.6
_READ = 1_000
_ENOUGH_ENGLISH_WORDS = 3

_NOT_PROSE = re.compile(r"(?<![!-~])[!-~]*[@/_][!-~]*")

# Frequent words of one side that are rare on the other: "die", "was" and "a" tell nothing.
_ENGLISH = frozenset(
    """the and of to is are you your it that this with for be can will have has not we our they their from
    at by or if but what how when which there would should could been were does did my please yes sorry
    thanks thank any about after before within only its he she his her who""".split()  # noqa: SIM905
)
_FOREIGN = frozenset(
    """der das und ist nicht ein eine einen sie ich wir mit für auf von zu den dem im bei nach sind wird
    werden können kann ihre ihr ihnen bitte nein ja auch oder wie aber bis haben kostet beträgt
    le la les des du une est et vous votre vos nous pour dans sur pas qui que avec sont au aux ce cette je
    oui mais par peut pouvez être merci bonjour
    el los las una es y por para con del su sus tu tus puede puedes se lo sí pero como más está hasta
    gracias hola de en un si al
    il gli di che non è sono può puoi della nel alla delle dei grazie tuo sua entro
    não uma você em da na os ao seu pode são sim até obrigado
    het een niet zijn voor uw je kunt wordt op naar bij ook binnen nee
    och att är inte det som på för av till kan og er ikke til af ei että voit
    nie się jest w z że można tak czy od jak ve bir bu için ile değil evet hayır olarak içinde
    yang dan untuk anda tidak dengan dari ini dapat adalah bisa và của là không bạn și este în cu
    ang ng mga sa ya wa kwa ni hai hain aap ka ke ki nahi az egy nem""".split()  # noqa: SIM905
)


@cached_if_short
def language_of(text: str) -> str | None:
    """The ISO 639-1 code. None if the text is too short or too mixed to tell."""
    if _is_plainly_english(text[:_READ]):
        return "en"
    language, chance = _identifier().classify(_NOT_PROSE.sub(" ", text[:_READ]))
    return str(language) if chance >= _SURE else None


def is_english(text: str) -> bool:
    """Whether a rule or a model that knows only English may read the text.

    `language_of` answers None when it is unsure, but these callers need a yes or a no. So a short text counts
    as English unless its words or letters are foreign. The English claim model was trained on the texts that
    this accepts, so a change here needs new training.
    """
    if language := language_of(text):
        return language == "en"
    words = text.lower().split()
    is_foreign = sum(word in _FOREIGN for word in words) > 1 + sum(word in _ENGLISH for word in words)
    return (
        not is_foreign and sum(letter.isalpha() and not letter.isascii() for letter in text) <= len(text) / 20
    )


def is_readable(text: str) -> bool:
    """A name, a number or a few words count as readable, since they show no other language."""
    language = language_of(text)
    return language is None or language in MODEL_LANGUAGES


def _is_plainly_english(text: str) -> bool:
    """Only a shortcut: the identifier would take a quarter of the time that storing a reply takes."""
    words = set(text.lower().split()) if text.isascii() else set()
    return len(words & _ENGLISH) >= _ENOUGH_ENGLISH_WORDS and words.isdisjoint(_FOREIGN)


@cache
def _identifier() -> Any:
    import numpy as np
    from py3langid.langid import MODEL_DIR, MODEL_FILE, LanguageIdentifier

    # Its own loader unpacks 65 MB into a temporary file, which a full or read-only disk cannot take.
    with np.load(BytesIO(lzma.decompress((MODEL_DIR / MODEL_FILE).read_bytes()))) as model:
        parts = model["ptc"], model["pc"], model["classes"].tolist(), model["nextmove"].data
        output, rows = model["out_feat"].tolist(), model["nextmove_row"].tolist()
    identifier = LanguageIdentifier(*parts, output, norm_probs=True, tk_row=rows)
    identifier.set_languages(sorted(set(identifier.nb_classes) - set(_LOOK_ALIKES.split())))
    return identifier
