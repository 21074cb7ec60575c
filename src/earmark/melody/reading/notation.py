"""MusicXML and kern, through music21."""

import zipfile
from copy import deepcopy
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from music21 import bar, converter, harmony, repeat, spanner, stream, tempo
from music21.exceptions21 import Music21Exception
from music21.musicxml.xmlToM21 import MusicXMLImporter

from earmark.config.melody_sources import Reading
from earmark.errors import UserError
from earmark.melody.reading.parts import MAX_BYTES, Tune, choose_part, in_seconds, part_remark


def _share_tempi(score: Any, part: Any) -> None:
    """Copy the tempo marks of the whole score into the bars of `part`, where they follow its repeats."""
    bars = list(part.getElementsByClass(stream.Measure))
    for other in score.parts:
        if other is not part:
            for own, theirs in zip(bars, other.getElementsByClass(stream.Measure), strict=False):
                for mark in theirs.flatten().getElementsByClass(tempo.MetronomeMark):
                    own.insert(mark.offset, deepcopy(mark))


def _open_repeats(part: Any) -> None:
    """A repeat without an opening sign goes back to the last repeat's end, not to the start as in music21."""
    endings = {id(own) for ending in part[spanner.RepeatBracket] for own in ending.getSpannedElements()}
    is_open, first = True, None
    for own in part.getElementsByClass(stream.Measure):
        if getattr(own.leftBarline, "direction", None) == "start":
            is_open = True
        if first is None and id(own) not in endings:
            first = own
        if getattr(own.rightBarline, "direction", None) == "end":
            if not is_open and first is not None:
                first.leftBarline = bar.Repeat("start")
            is_open, first = False, None


def _tied_notes(flat: Any) -> list[list[float]]:
    """(start, end, pitch) in quarter notes, without grace notes and chord symbols."""
    notes: list[list[float]] = []
    # By sound and by place on the staff: in ABC a note that is tied over a bar line drops its accidental.
    tied: dict[float | str, list[float]] = {}
    for element in flat.notes:
        if isinstance(element, harmony.Harmony) or not element.quarterLength:
            continue
        start = float(flat.elementOffset(element))
        end = start + float(element.quarterLength)
        for note in getattr(element, "notes", [element]):
            if not note.isNote:
                continue
            keys = (note.pitch.ps, f"{note.pitch.step}{note.pitch.octave}")
            earlier = [tied.pop(key) for key in keys if key in tied]
            if (begun := next((own for own in earlier if abs(own[1] - start) < 1e-6), None)) is None:
                notes.append(begun := [start, end, note.pitch.ps])
            begun[1] = end
            if note.tie and note.tie.type in ("start", "continue"):
                tied |= dict.fromkeys(keys, begun)
    return notes


def read_part(score: Any, part: Any, settings: Reading, remark: str) -> Tune:
    """The notes of one part of a music21 score."""
    remarks = [remark]
    _share_tempi(score, part)
    if settings.play_repeats and part[bar.Repeat, repeat.RepeatExpression]:
        _open_repeats(part)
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
    return [read_part(score, score.parts[0], settings, part_remark(names, chosen))]


def read_text(path: Path) -> str:
    # Only titles and lyrics stray from ASCII.
    return path.read_text(encoding="utf-8-sig", errors="replace")


def read_kern(path: Path, settings: Reading) -> list[Tune]:
    score: Any = converter.parseData(read_text(path), format="humdrum")
    names = [part.partName or "" for part in score.parts]
    chosen = choose_part(names, settings.part)
    return [read_part(score, score.parts[chosen], settings, part_remark(names, chosen))]
