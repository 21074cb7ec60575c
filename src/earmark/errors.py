"""The one kind of error that is shown without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class UserError(ValueError):
    """A mistake that the user can put right. The message names the file, place, cause and remedy."""


def suggest(unknown: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or lists them when none is near."""
    by_folded = {name.casefold(): name for name in known}
    nearest = get_close_matches(unknown.casefold(), by_folded, n=1)
    if nearest:
        return f"Did you mean '{by_folded[nearest[0]]}'?"
    names = list(by_folded.values())
    return f"Choose from: {', '.join(names[:30]) or '(none)'}{', …' if len(names) > 30 else ''}."
