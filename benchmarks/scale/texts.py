"""Made-up texts to search, a tenth of them in Cyrillic."""

import numpy as np

_LATIN, _CYRILLIC = "etaoinshrdlucmfwypvb", "".join(map(chr, range(0x430, 0x444)))


def texts(count: int, length: int, seed: int) -> tuple[list[str], list[str]]:
    """Texts whose words follow Zipf's law, and their vocabulary, commonest first."""
    letters = np.random.default_rng(0).choice(list(_LATIN), (50_000, 9))
    words = ["".join(row[: 3 + rank % 7]) for rank, row in enumerate(letters)]
    chance = 1 / np.arange(1, len(words) + 1)
    picks = np.random.default_rng(seed).choice(len(words), (count, length), p=chance / chance.sum())
    lines = [" ".join(words[pick] for pick in row).capitalize() for row in picks.tolist()]
    lines[::10] = map(_in_cyrillic, lines[::10])
    return lines, words


def _in_cyrillic(text: str) -> str:
    return text.lower().translate(str.maketrans(_LATIN, _CYRILLIC)).capitalize()
