"""The stock phrases of German, Dutch, French, Spanish, Portuguese, Italian, Polish and Turkish customers.

They are written without accents, which are taken off a message before it is searched.
"""

import re

from reportcard.signals.messages import CLAUSE_END, any_of, opening
from reportcard.text.terms import folded

_GAP = r"(?:[\w']+ ){0,3}"
_WRONG = any_of(
    r"(?:das|es) stimmt (?:\w+ )?nicht|^stimmt nicht",
    r"das ist (?:\w+ )?(?:falsch|nicht (?:richtig|korrekt|wahr))",
    r"(?:dat|dit) (?:klopt niet|is (?:fout|onjuist|niet (?:waar|juist)))",
    r"c'est (?:faux|inexact|incorrect|pas vrai)|ce n'est pas (?:vrai|exact|correct)|vous vous trompez",
    r"(?:eso|esto) (?:no es (?:cierto|correcto|verdad|asi)|es (?:falso|incorrecto)|esta mal)|te equivocas",
    r"(?:isso|isto) (?:esta (?:errado|incorreto)|nao (?:e verdade|esta (?:certo|correto)))",
    r"non e (?:vero|corretto|esatto)|(?:^|questo )e sbagliato|ti sbagli",
    rf"^no es (?:cierto|verdad){CLAUSE_END}",
    r"to nieprawda|to nie (?:jest )?prawda|mylisz sie",
    rf"(?:^|bu |bilgi |hayir,? )yanlis{CLAUSE_END}|dogru degil|yanlis (?:bilgi|soyl\w+)|yaniliyorsun\w*",
)
_PERSON = any_of(
    rf"mit (?:einem|einer) {_GAP}(?:mensch|mitarbeiter|berater|person)\w* (?:sprechen|reden|verbinden)",
    r"verbinden sie mich|verbind me door",
    r"(?:medewerker|mens|persoon) (?:spreken|praten)",
    rf"(?:parler a|parler avec|passez-moi) {_GAP}(?:conseill\w+|humain|agent|personne|quelqu'un|responsable)",
    rf"(?:hablar|pasame|paseme|comuniqueme) con {_GAP}(?:persona|agente|humano|operador|asesor|alguien)",
    rf"falar com {_GAP}(?:pessoa|atendente|humano|operador|alguem)",
    rf"(?:parlare con|passami|mi passi) {_GAP}(?:persona|operatore|umano|qualcuno)",
    rf"(?:rozmawiac|porozmawiac|polacz\w*)(?: mnie)? z {_GAP}(?:konsultant|człowiek|pracownik)\w*",
    r"(?:temsilci|yetkili|operator|insan|canli deste)\w* (?:ile )?(?:bagla|gorus|konus|aktar)\w*",
)
_DECLINED = re.compile(
    r"\b(?:nicht|kein\w*|geen|niet|pas besoin|no (?:quiero|necesito)|nao|non|nie|istemiyorum)\b"
)


def denies_in_another_language(message: str) -> bool:
    return bool(_WRONG.search(_bare(message)))


def asks_in_another_language(message: str) -> bool:
    """For a person."""
    clauses = re.split(r"[.,!?;]", _bare(message))
    return any(_PERSON.search(clause) and not _DECLINED.search(clause) for clause in clauses)


def _bare(message: str) -> str:
    return folded(opening(message).replace("’", "'")).strip()
