"""Users' text: how it is compared, and how it is shown."""

import unicodedata

# Persian, the Indic scripts and emoji are spelt with these.
_JOINERS = "\u200c\u200d"


def tidy(text: str) -> str:
    """As typed, with single spaces and composed accents."""
    return unicodedata.normalize("NFC", " ".join(text.split()))


def folded(text: str) -> str:
    """Equal for texts that differ only in letter case, spacing, or what cannot be seen."""
    visible = "".join(letter for letter in text if unicodedata.category(letter) != "Cf")
    return tidy(unicodedata.normalize("NFKC", visible).casefold())


def printable(text: str) -> str:
    """With escapes for whatever could steer a terminal, reorder a line or fail to encode."""
    return "".join(letter if _is_safe(letter) else ascii(letter)[1:-1] for letter in text)


def _is_safe(letter: str) -> bool:
    return letter.isprintable() or letter in _JOINERS or unicodedata.category(letter) == "Zs"
