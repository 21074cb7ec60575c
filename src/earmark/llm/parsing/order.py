"""Which label goes with each of a run of bare numbers."""

import re
from collections.abc import Sequence

from earmark.llm.parsing.tokens import Token, only, shape

_ABOUT_LAYOUT = re.compile(r"\b(?:column|order|format|from|first)")


class Order:
    """The scales (`axis` S) or levels (L): in the prompt's order, until the reply says or hints otherwise."""

    def __init__(self, axis: str, asked: Sequence[str]) -> None:
        self._axis, self._asked = axis, list(asked)
        self._names = list(asked)
        self._mentioned: dict[str, None] = {}
        self._stated = self._assumed = False
        self.contradicted = False
        """Numbers were placed by the prompt's order, and the reply later named another."""

    @property
    def names(self) -> list[str]:
        """Empty while the order is in doubt."""
        return [] if self._differs(list(self._mentioned)) else self._names

    def use(self) -> list[str]:
        self._assumed |= not self._stated
        return self.names

    def state(self, names: list[str]) -> None:
        """Take the order of a header. An unknown header has no names."""
        self.contradicted |= self._assumed and bool(names) and names != self._asked
        self._names, self._mentioned, self._stated = names, {}, True

    def note(self, tokens: list[Token]) -> None:
        """Heed a line that gave no rating: it may list the labels, as in "(high, mid, low):"."""
        kinds = shape(tokens).replace(self._axis.lower(), self._axis)
        names = [token.text for token in only(tokens, self._axis + self._axis.lower())]
        between = kinds[kinds.find(self._axis) : kinds.rfind(self._axis)]
        is_list = len(names) > 1 and sorted(names) == sorted(self._asked) and not re.search("[wnNH]", between)
        about_layout = bool(_ABOUT_LAYOUT.search(" ".join(token.text for token in tokens)))
        is_prose = kinds.endswith(".") and not about_layout
        if is_list and not is_prose:
            self.state(names)
        elif is_list or not is_prose:
            self._mentioned |= dict.fromkeys(names)
            if any(token.text.startswith("column") for token in tokens):
                self.contradicted |= self._assumed and not self.names

    def _differs(self, names: list[str]) -> bool:
        return names != [name for name in self._names if name in names]
