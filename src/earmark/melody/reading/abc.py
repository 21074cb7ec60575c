"""ABC, through music21. It is handed one voice at a time, as it misreads voices that take turns."""

import re
from collections.abc import Iterator
from pathlib import Path

from music21 import abcFormat

from earmark.config.melody_sources import Reading
from earmark.errors import UserError
from earmark.melody.reading.notation import read_part, read_text
from earmark.melody.reading.parts import NO_NOTES, Tune, choose_part, part_remark

# music21 carries an accidental through its bar only when told that the file follows the standard.
STANDARD = (2, 1, 0)


def _voices(tune: str) -> tuple[str, dict[str, str]]:
    """The header, and the music of each voice that has any."""
    # music21 ignores a field such as [K:G] unless it has a line of its own.
    lines = re.sub(r"\[([KLMQV]:[^\]\n]*)\]", r"\n\1\n", re.sub(r"(?m)(?<!%)%(?!%).*", "", tune)).splitlines()
    key = next((number for number, line in enumerate(lines) if line.startswith("K:")), None)
    if key is None:
        raise UserError("it has no tune. Start each with a line 'X:1', and end its header with 'K:'.")
    header: list[str] = []
    voices: dict[str, list[str]] = {}
    current = None
    for number, line in enumerate(lines):
        if named := re.match(r"V: *(\S*)", line):
            voices.setdefault(named[1], [])
            current = named[1] if number > key else None
        elif current is None and (number <= key or not line.strip() or re.match(r"[A-Z]:|%", line)):
            header.append(line)
        else:
            current = next(iter(voices), "") if current is None else current
            voices.setdefault(current, []).append(line)
    if not any(re.match(r"L:|M: *[\dC]", line) for line in header):
        header.insert(1, "L:1/8")
    return "\n".join(header), {name: "\n".join(own) for name, own in voices.items() if "".join(own).strip()}


def _tune(text: str, settings: Reading) -> Tune:
    header, voices = _voices(text)
    names = list(voices)
    chosen = choose_part(names, settings.part)
    handler = abcFormat.ABCFile(abcVersion=STANDARD).readstr(f"{header}\n{voices[names[chosen]]}\n")
    score = abcFormat.translate.abcToStreamScore(handler)  # type: ignore[no-untyped-call]
    return read_part(score, score.parts[0], settings, part_remark(names, chosen))


def read_abc(path: Path, settings: Reading) -> Iterator[Tune]:
    """Each tune of the file, named by its X: field if there are several."""
    preamble, *tunes = re.split(r"(?m)^(?=X:)", read_text(path))
    shared = "".join(re.findall(r"(?m)^[LM]:.*\n", preamble))
    for text in tunes or [f"X:1\n{preamble}"]:
        # An empty line ends a tune, and prose may follow. Typed files also have some within their music.
        first, *later = re.split(r"\n *\n", text)
        number, _, rest = "\n".join([first, *(block for block in later if "|" in block)]).partition("\n")
        name = number.removeprefix("X:").strip() if len(tunes) > 1 else ""
        try:
            yield _tune(f"{number}\n{shared}{rest}", settings)._replace(name=name)
        except Exception as error:
            if len(tunes) < 2:
                raise
            yield Tune(NO_NOTES, name=name, fault=f"this tune cannot be read: {error}")
