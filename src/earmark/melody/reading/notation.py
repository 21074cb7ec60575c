"""MusicXML, ABC and kern, through music21."""

import re
import zipfile
from collections.abc import Iterator
from copy import deepcopy
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from music21 import abcFormat, bar, converter, harmony, repeat, stream, tempo
from music21.exceptions21 import Music21Exception
from music21.musicxml.xmlToM21 import MusicXMLImporter

from earmark.config.melody_sources import Reading
from earmark.errors import UserError
from earmark.melody.reading.parts import MAX_BYTES, NO_NOTES, Tune, choose_part, in_seconds, part_remark

# music21 carries an accidental through its bar only when told that the file follows the standard.
ABC_STANDARD = (2, 1, 0)


def _share_tempi(score: Any, part: Any) -> None:
    """Copy the tempo marks of the whole score into the bars of `part`, where they follow its repeats."""
    bars = list(part.getElementsByClass(stream.Measure))
    for other in score.parts:
        if other is not part:
            for own, theirs in zip(bars, other.getElementsByClass(stream.Measure), strict=False):
                for mark in theirs.flatten().getElementsByClass(tempo.MetronomeMark):
                    own.insert(mark.offset, deepcopy(mark))


def _tied_notes(flat: Any) -> list[list[float]]:
    """(start, end, pitch) in quarter notes, without grace notes and chord symbols."""
    notes: list[list[float]] = []
    tied: dict[float, list[float]] = {}
    for element in flat.notes:
        if isinstance(element, harmony.Harmony) or not element.quarterLength:
            continue
        start = float(flat.elementOffset(element))
        end = start + float(element.quarterLength)
        for note in getattr(element, "notes", [element]):
            if not note.isNote:
                continue
            begun = tied.pop(note.pitch.ps, None)
            if begun is None or abs(begun[1] - start) > 1e-6:
                notes.append(begun := [start, end, note.pitch.ps])
            begun[1] = end
            if note.tie and note.tie.type in ("start", "continue"):
                tied[note.pitch.ps] = begun
    return notes


def _tune(score: Any, part: Any, settings: Reading, remark: str) -> Tune:
    remarks = [remark]
    _share_tempi(score, part)
    if settings.play_repeats and part[bar.Repeat, repeat.RepeatExpression]:
        try:
            part = part.expandRepeats()
        except Music21Exception:
            remarks.append("Its repeats do not pair up, so it is read straight through.")
    flat = part.flatten()
    # A mark such as "Allegro" has no speed of its own: music21 would guess one.
    tempi = [
        (float(flat.elementOffset(mark)), 60 / mark.getQuarterBPM())
        for mark in flat.getElementsByClass(tempo.MetronomeMark)
        if mark.numberSounding or (mark.number and not mark.numberImplicit)
    ]
    if not tempi:
        remarks.append(f"It gives no tempo, so {settings.tempo:g} is assumed.")
    notes = in_seconds(_tied_notes(flat), [(0, 60 / settings.tempo), *tempi])
    return Tune(notes, " ".join(filter(None, remarks)))


def _chosen_tune(score: Any, parts: list[Any], settings: Reading) -> Tune:
    names = [part.partName or "" for part in parts]
    chosen = choose_part(names, settings.part)
    return _tune(score, parts[chosen], settings, part_remark(names, chosen))


def _xml_root(path: Path) -> ElementTree.Element:
    if not zipfile.is_zipfile(path):
        return ElementTree.parse(path).getroot()
    with zipfile.ZipFile(path) as archive:
        if any(member.file_size > MAX_BYTES for member in archive.infolist() if "xml" in member.filename):
            raise UserError(f"it unpacks to over {MAX_BYTES // 10**6} MB. Export just the melody's part.")
        container = ElementTree.fromstring(archive.read("META-INF/container.xml"))
        return ElementTree.fromstring(
            archive.read(container.findall(".//{*}rootfile")[0].attrib["full-path"])
        )


def _strip(part: ElementTree.Element, *, silence: bool) -> None:
    """Drop what cannot be heard in the melody, which is most of music21's work. Silenced notes keep time."""
    for measure in part:
        kept = []
        for element in measure:
            if element.tag == "note" and (silence or element.find("cue") is not None):
                if element.find("chord") is None and element.find("duration") is not None:
                    element.tag, element[:] = "forward", element.findall("duration")
                    kept.append(element)
            elif element.tag == "note":
                element[:] = [child for child in element if child.tag not in ("lyric", "beam", "notations")]
                kept.append(element)
            elif element.tag not in ("print", "harmony", "figured-bass"):
                kept.append(element)
        measure[:] = kept


def _tempo_bars(part: ElementTree.Element) -> set[int]:
    """The bars that set a tempo."""
    paths = (".//metronome", ".//sound[@tempo]")
    return {index for index, bar in enumerate(part) if any(bar.find(path) is not None for path in paths)}


def read_musicxml(path: Path, settings: Reading) -> list[Tune]:
    root = _xml_root(path)
    if root.tag != "score-partwise":
        raise UserError(f"it is not partwise MusicXML, but <{root.tag}>. Export it again as MusicXML.")
    listed = {entry.get("id"): entry.findtext("part-name", "") for entry in root.iter("score-part")}
    parts = root.findall("part")
    names = [listed.get(part.get("id"), "") for part in parts]
    chosen = choose_part(names, settings.part)
    others = [part for part in parts if _tempo_bars(part) - _tempo_bars(parts[chosen])]
    # Brackets go too, as they would join parts that are gone.
    for part in parts:
        root.remove(part)
    for listing in root.findall("part-list"):
        listing[:] = listing.findall("score-part")
    for part in [parts[chosen], *others]:
        _strip(part, silence=part is not parts[chosen])
        root.append(part)
    score = MusicXMLImporter().xmlRootToScore(root)  # type: ignore[no-untyped-call]
    return [_tune(score, score.parts[0], settings, part_remark(names, chosen))]


def _text(path: Path) -> str:
    # Only titles and lyrics stray from ASCII.
    return path.read_text(encoding="utf-8-sig", errors="replace")


def read_kern(path: Path, settings: Reading) -> list[Tune]:
    score: Any = converter.parseData(_text(path), format="humdrum")
    return [_chosen_tune(score, list(score.parts), settings)]


def read_abc(path: Path, settings: Reading) -> Iterator[Tune]:
    """Each tune of the file, named by its X: field if there are several."""
    header, *tunes = re.split(r"(?m)^(?=X:)", _text(path))
    if not tunes and not re.search(r"(?m)^K:", header):
        raise UserError("it has no tune. Start each with a line 'X:1', and end its header with 'K:'.")
    for text in tunes or [""]:
        name = text.partition("\n")[0].removeprefix("X:").strip() if len(tunes) > 1 else ""
        try:
            handler = abcFormat.ABCFile(abcVersion=ABC_STANDARD).readstr(header + text)
            score = abcFormat.translate.abcToStreamScore(handler)  # type: ignore[no-untyped-call]
            yield _chosen_tune(score, list(score.parts), settings)._replace(name=name)
        except Exception as error:
            if len(tunes) < 2:
                raise
            yield Tune(NO_NOTES, name=name, fault=f"this tune cannot be read ({error}).")
