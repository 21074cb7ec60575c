"""One tune in every format, and the faults that readers are known for."""

import re
import zipfile

import mido
import numpy as np
import pytest
from support import real_data

from earmark.config.melodies import MelodyAnalysis
from earmark.config.melody_sources import Reading
from earmark.errors import UserError
from earmark.melody.catalogue import catalogue_melodies
from earmark.melody.listeners import read_listeners
from earmark.melody.notes import top_line
from earmark.melody.reading.scores import read_score
from earmark.melody.reading.shard import read_files
from earmark.plan.melodies import list_scores, scores_at

# Two bars of 3/4 at 120, then 60: a chord, a rest, and F sharp tied over the bar line and then struck again.
TUNE = [(0, 0.5, 67), (1, 1.5, 66), (2.5, 1, 66), (3.5, 1, 62)]


def note(step, length=1, *, alter=0, octave=4, extra=""):
    pitch = f"<pitch><step>{step}</step><alter>{alter}</alter><octave>{octave}</octave></pitch>"
    return f"<note>{extra}{pitch}<duration>{length}</duration></note>"


def tempo(bpm):
    metronome = f"<metronome><beat-unit>quarter</beat-unit><per-minute>{bpm}</per-minute></metronome>"
    return f'<direction><direction-type>{metronome}</direction-type><sound tempo="{bpm}"/></direction>'


def musicxml(**parts):
    metre = "<time><beats>3</beats><beat-type>4</beat-type></time>"
    time = f"<attributes><divisions>1</divisions>{metre}</attributes>"
    listed = "".join(f'<score-part id="{name}"><part-name>{name}</part-name></score-part>' for name in parts)
    bodies = "".join(
        f'<part id="{name}">'
        + "".join(f'<measure number="{n}">{time * (n == 1)}{bar}</measure>' for n, bar in enumerate(bars, 1))
        + "</part>"
        for name, bars in parts.items()
    )
    listed = f'<part-group type="start" number="1"/>{listed}<part-group type="stop" number="1"/>'
    return f"<score-partwise><part-list>{listed}</part-list>{bodies}</score-partwise>"


GRACE = "<note><grace/><pitch><step>B</step><octave>5</octave></pitch><type>eighth</type></note>"
REST = "<note><rest/><duration>1</duration></note>"
XML = musicxml(
    Voice=[
        note("C") + note("G", extra="<chord/>") + REST + note("F", alter=1, extra='<tie type="start"/>'),
        note("F", alter=1, extra='<tie type="stop"/>') + note("F", alter=1) + GRACE + note("D"),
    ],
    Piano=[tempo(120) + note("C", 3, octave=6), tempo(60) + note("A", 3, octave=6)],
)
TEXTS = {
    "tune.musicxml": XML,
    "tune.abc": 'X:1\nM:3/4\nL:1/4\nQ:1/4=120\nK:C\n"Am"[CG] z ^F- |\nQ:1/4=60\n^F F {b}D |]\n',
    "tune.krn": "**kern\n*M3/4\n*MM120\n=1\n4c 4g\n4r\n[4f#\n=2\n*MM60\n4f#]\n4f#\n8qbb\n4d\n==\n*-\n",
    "tune.csv": "onset,duration,pitch\n0,.5,60\n0,.5,67\n1,1.5,66\n2.5,1,66\n3.5,1,62\n",
    "typed.csv": "My tune\n\nPitch ; Duration\nG4;0,5\nrest;0,5\nf#4;1,5\n\nGb4;1\n62;1\n",
}


def save_midi(path, *tracks):
    """Tracks of (beat, message)."""
    file = mido.MidiFile(ticks_per_beat=100)
    for events in tracks:
        events = sorted(events, key=lambda event: event[0])
        waits = np.diff([round(beat * 100) for beat, _ in events], prepend=0).tolist()
        file.tracks.append(
            mido.MidiTrack(m.copy(time=wait) for (_, m), wait in zip(events, waits, strict=True))
        )
    file.save(path)
    return path


def played(*notes, channel=0):
    return [
        (beat, mido.Message("note_on", note=pitch, velocity=velocity, channel=channel))
        for start, end, pitch in notes
        for beat, velocity in ((start, 80), (end, 0))
        if beat is not None
    ]


def read(path, text=None, **settings):
    if text is not None:
        path.write_text(text)
    (entry,) = read_score(path, settings=Reading(**settings))
    assert len(entry.melody.pitch), entry.remarks
    return np.transpose(entry.melody)


@pytest.mark.parametrize("name", TEXTS)
def test_every_format_gives_the_same_tune(tmp_path, name):
    np.testing.assert_allclose(read(tmp_path / name, TEXTS[name]), TUNE)


def test_compressed_musicxml_and_parts_by_name(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "tune.MXL", "w") as archive:
        archive.writestr("META-INF/container.xml", '<container><rootfile full-path="s.xml"/></container>')
        archive.writestr("s.xml", XML)
    np.testing.assert_allclose(read(path), TUNE)
    np.testing.assert_allclose(read(path, part="piano"), [(0, 1.5, 84), (1.5, 3, 93)])
    assert "Did you mean 'Voice'" in read_score(path, settings=Reading(part="voic"))[0].remarks
    assert "no part 3" in read_score(path, settings=Reading(part=3))[0].remarks


def test_midi_takes_tempo_from_any_track_and_skips_drums(tmp_path):
    tune = played((0, 1, 60), (0, 1, 67), (2, 4, 66), (4, 5, 66), (5, 5, 90), (5, 6, 62))
    slower = [(3, mido.MetaMessage("set_tempo", tempo=1_000_000))]
    path = save_midi(tmp_path / "tune.mid", played((0, 6, 80), channel=9), tune, slower)
    np.testing.assert_allclose(read(path), TUNE)


def test_midi_notes_that_overlap_or_are_never_released(tmp_path):
    notes = played((0, 1.2, 64), (1, 2.2, 64), (2, 3, 60), (3, None, 72), (4, 5, 55))
    expected = [(0, 0.5, 64), (0.5, 0.5, 64), (1, 0.5, 60), (1.5, 0.5, 72), (2, 0.5, 55)]
    np.testing.assert_allclose(read(save_midi(tmp_path / "legato.mid", notes)), expected)


def test_the_top_line_skips_inner_voices_and_joins_a_spread_chord():
    line = top_line([(1, 2, 60), (1.01, 2, 72), (2, 1, 64), (3.01, 1, 65)])
    np.testing.assert_allclose(np.transpose(line), [(0, 2.01, 72), (2.01, 1, 65)])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("again.abc", "X:1\nM:3/4\nL:1/4\nK:C\n|: C3 |1 D3 :|2 E3 | F3 |]\n"),
        (
            "again.xml",
            musicxml(
                Voice=[
                    note("C", 3),
                    '<barline location="left"><ending number="1" type="start"/></barline>'
                    + note("D", 3)
                    + '<barline><ending number="1" type="stop"/><repeat direction="backward"/></barline>',
                    '<barline location="left"><ending number="2" type="start"/></barline>'
                    + note("E", 3)
                    + '<barline><ending number="2" type="stop"/></barline>',
                    note("F", 3),
                ]
            ),
        ),
    ],
)
def test_repeats_are_played_unless_told_otherwise(tmp_path, name, text):
    assert read(tmp_path / name, text)[:, 2].tolist() == [60, 62, 60, 64, 65]
    straight = read(tmp_path / name, play_repeats=False, tempo=60)
    np.testing.assert_allclose(straight, [(0, 3, 60), (3, 3, 62), (6, 3, 64), (9, 3, 65)])


@pytest.mark.parametrize(
    ("music", "part", "pitches", "seconds"),
    [
        ("V:S\nc d|e f|\nV:B\nC2|D2|\nV:S\ng2|\nV:B\nE2|", 1, [72, 74, 76, 77, 79], 3),
        ("[V:S] c d|e f|\n[V:B] C2|D2|\n[V:S] g2|\n[V:B] E2|", "B", [60, 62, 64], 3),
        ("F2|F2|[K:G] [Q:1/4=60] F2|F2|\n\nA fine dance", 1, [65, 65, 66, 66], 6),
        ("C ^F-|F F|C2|", 1, [60, 66, 65, 60], 3),
        ("C2|D2:|E2|F2:|", 1, [60, 62, 60, 62, 64, 65, 64, 65], 8),
    ],
)
def test_abc_that_music21_alone_misreads(tmp_path, music, part, pitches, seconds):
    notes = read(tmp_path / "a.abc", f"X:1\nM:2/4\nL:1/4\nK:C\n{music}\n", part=part)
    assert notes[:, 2].tolist() == pitches
    assert notes[-1, :2].sum() == pytest.approx(seconds)


def test_a_book_of_tunes_survives_a_bad_one(tmp_path):
    good = "M:4/4\nL:1/4\nK:G\nG F (3ABc|\n"
    (book := tmp_path / "book.abc").write_text(f"X:1\n{good}\nX:2\nK:C\n\nX:7\n{good}")
    entries = read_score(book)
    assert [(entry.name, len(entry.melody.pitch)) for entry in entries] == [("1", 5), ("2", 0), ("7", 5)]
    np.testing.assert_allclose(entries[2].melody.onset, [0, 0.5, 1, 4 / 3, 5 / 3])
    assert entries[2].melody.pitch[1] == 66


@pytest.mark.parametrize(
    ("name", "text", "reason"),
    [
        ("a.mid", "MThd", "damaged"),
        ("a.mxl", "PK", "damaged"),
        ("a.xml", XML[:300], "damaged"),
        ("a.xml", "<html/>", "not partwise MusicXML"),
        ("a.krn", "", "Export it again|no pitched notes"),
        ("a.abc", "hello", "no tune"),
        ("a.csv", "pitch,duration\n60,1\n440,1\n", "line 3: the pitch is '440'"),
        ("a.csv", "pitch,duration\n60,1\n62,\n", "line 3: the duration is ''"),
        ("a.csv", "pitch,duration\n60,2500\n62,2500\n", "times in seconds"),
        ("a.csv", "a,b\n1,2\n", "needs the columns"),
        ("a.pdf", "", "format is unknown"),
    ],
)
def test_a_broken_file_gives_its_reason(tmp_path, name, text, reason):
    (tmp_path / name).write_text(text)
    (entry,) = read_score(tmp_path / name)
    assert not len(entry.melody.pitch)
    assert re.search(reason, entry.remarks), entry.remarks


def test_files_are_parsed_once_for_their_content_and_part(tmp_path, caplog):
    caplog.set_level("INFO")
    for name in ("a.xml", "b.xml"):
        (tmp_path / name).write_text(XML)
    (manifest := tmp_path / "list.csv").write_text("Path;Class;Part\na.xml;x;\nb.xml;y;\ngone.xml;y;\n")
    rows = read_files(scores_at(manifest), settings=Reading(), cache=tmp_path / "cache")
    assert "Parsed 1 of 3" in caplog.text
    assert [len(pitch) for pitch in rows["pitch"]] == [4, 4, 0]
    manifest.write_text("path,class,part\na.xml,x,\nb.xml,y,2\n")
    rows = read_files(scores_at(manifest), settings=Reading(), cache=tmp_path / "cache")
    assert "Parsed 1 of 2" in caplog.text
    assert rows["pitch"][1].tolist() == [84, 93]


def test_one_table_can_hold_all_melodies_and_copies_share_a_fold(tmp_path):
    tunes = {"a,Folk": (60, 62), "b,folk ": (65, 67), "c,Folk": (60, 64), "d,jazz": (60, "x")}
    lines = [f"{labels},{pitch},1" for labels, pitches in tunes.items() for pitch in pitches]
    (table := tmp_path / "notes.csv").write_text("\n".join(["melody,class,pitch,duration", *lines]))
    rows = read_files(scores_at(table), settings=Reading(), cache=tmp_path / "cache")
    melodies, notes = catalogue_melodies(rows, synthetic=False)
    assert melodies["status"].tolist() == ["ok", "ok", "ok", "unreadable"]
    assert melodies["class"][:3].tolist() == ["Folk"] * 3
    assert melodies["group"][:3].tolist() == ["a", "a", "c"]
    assert notes["melody"].tolist() == list("aabbcc")


def test_a_folder_gives_classes_and_a_wrong_path_is_named(tmp_path):
    for name in ("x/deep/1.mid", "x/._1.mid", "y/2.KRN", "y/notes.pdf", "3.abc"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    found = {score["id"]: score["class"] for score in scores_at(tmp_path)}
    assert found == {"x/deep/1.mid": "x", "y/2.KRN": "y", "3.abc": None}
    with pytest.raises(UserError, match=r"melodies\.songs\.path: .*nowhere does not exist"):
        list_scores(MelodyAnalysis(path=str(tmp_path / "nowhere")), "songs")
    (tmp_path / "many.csv").write_text("path,class\n" + "".join(f"{n}.mid,c{n}\n" for n in range(31)))
    with pytest.raises(UserError, match="31 classes"):
        list_scores(MelodyAnalysis(path=str(tmp_path / "many.csv")), "songs")


def test_listeners_scores_are_matched_by_any_clear_name(tmp_path):
    melodies = ["x/01.mid", "y/01.mid", "y/Air.abc"]
    (path := tmp_path / "scores.csv").write_text("Melody;Score\nx/01.wav;0,5\nair;1\nair;0\ny/01.mid;\n")
    assert read_listeners(path, melodies).to_dict() == {"x/01.mid": 0.5, "y/Air.abc": 0.5}
    for row, message in [("01,1", "several"), ("z/air,1", "not one of"), ("air,high", "not a number")]:
        path.write_text(f"melody,score\n{row}\n")
        with pytest.raises(UserError, match=f"line 2: .*{message}"):
            read_listeners(path, melodies)


def test_a_tie_joins_only_notes_that_touch(tmp_path):
    bar = note("D", extra='<tie type="start"/>') + note("E") + note("D", extra='<tie type="stop"/>')
    assert read(tmp_path / "stray.xml", musicxml(Voice=[bar]))[:, 2].tolist() == [62, 64, 62]


def test_a_real_song_matches_music21_reading_the_whole_score():
    from music21 import converter

    path = next(real_data("lieder").glob("Webern*/*Op.3/3_*/*.mxl"))
    voice = converter.parse(path, forceSource=True, storePickle=False).parts[0].stripTies().flatten()
    expected = np.array(
        [
            (entry["offsetSeconds"], entry["element"].pitch.ps)
            for entry in voice.secondsMap
            if "Note" in entry["element"].classes and entry["durationSeconds"]
        ]
    )
    np.testing.assert_allclose(read(path)[:, [0, 2]], expected - (expected[0, 0], 0), atol=1e-6)
