"""The form of a text that this package's patterns are written for."""


def lowered(text: str) -> str:
    """In lower case with plain apostrophes, and as long as before: "İ" alone would grow and shift offsets."""
    return text.replace("İ", "i").lower().replace("’", "'")
