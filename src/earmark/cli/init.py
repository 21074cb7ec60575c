"""`earmark init`: a study folder whose config runs as it is."""

import json
import shutil
from pathlib import Path

from earmark.config.study import CONFIG
from earmark.errors import UserError
from earmark.locations import WORKFLOW

EXAMPLE_RESOURCES = Path("resources/timbre")

HEAD = """\
# An Earmark study. Paths are absolute, or relative to the folder that holds config/.
# README.md beside this file lists every setting.

seed: 0  # fixes every shuffle and bootstrap
"""

RATINGS = """\
ratings:
  mine:
    range: [1, 5]  # the lowest and highest rating
    groups:
      people: {file: resources/ratings.csv}  # columns rater, stimulus, scale, rating
"""

CLIPS = """\
clips:
  sounds:
    # A folder (MODEL/PROMPT/file or PROMPT/file), or a manifest with columns path, model, prompt.
    path: {path}

range:  # how widely the clips vary in timbre, pitch and loudness
  sounds:
    clips: sounds
    # baseline_prompt: sound of cat  # the prompt that the others are compared with

salience:  # what draws attention in each clip
  sounds:
    clips: sounds
"""

MELODIES = """\
melodies:  # how well four neural networks class and remember melodies
  songs:
    # A folder (CLASS/file) of MIDI, MusicXML, ABC, kern or note tables, or a manifest (columns path, class).
    path: {path}
    reading: {{part: 1}}  # the part that has the melody, by number or name
    # listeners: resources/recognition.csv  # people's scores, with columns melody, score
"""


def _commented(section: str) -> str:
    return "".join(f"# {line}".rstrip() + "\n" for line in section.splitlines())


def _seen_from(folder: Path, path: Path) -> str:
    """Relative for a path inside the study, so that the study can be moved; otherwise absolute."""
    whole = path.parent.resolve() / path.name if path.is_file() else path.resolve()
    return (whole.relative_to(folder) if whole.is_relative_to(folder) else whole).as_posix()


def _section(template: str, folder: Path, path: Path | None, *, otherwise: str) -> str:
    if path is None:
        return _commented(template.format(path=otherwise))
    return template.format(path=json.dumps(_seen_from(folder, path), ensure_ascii=False))


def _draft(
    folder: Path, clips: Path | None, ratings: Path | None, melodies: Path | None
) -> tuple[str, list[str]]:
    ratings_section = _commented(RATINGS)
    understood: list[str] = []
    if ratings:
        from earmark.cli.init_ratings import draft_ratings

        ratings_section, understood = draft_ratings(ratings, shown_as=_seen_from(folder, ratings))
    if melodies and (melodies / "manifest.csv").is_file():
        melodies /= "manifest.csv"
        understood.append(f"The melodies and their classes come from {melodies}.")
    clips_section = _section(CLIPS, folder, clips, otherwise="resources/sounds")
    melodies_section = _section(MELODIES, folder, melodies, otherwise="resources/songs")
    return "\n".join([HEAD, ratings_section, clips_section, melodies_section]), understood


def _copy_unless_present(source: Path, target: Path) -> None:
    if not target.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)


def init_study(
    folder: Path, *, example: bool, clips: Path | None, ratings: Path | None, melodies: Path | None = None
) -> list[str]:
    """Make the study, overwriting nothing, and return what to tell the user."""
    config = folder / CONFIG
    if config.exists():
        raise UserError(f"{config} exists already. Edit it, or choose another folder.")
    if example and (clips or ratings or melodies):
        raise UserError("--example brings its own data. Leave it out, or leave out the other options.")
    if example:
        text, understood = (WORKFLOW / CONFIG).read_text(encoding="utf-8"), list[str]()
    else:
        text, understood = _draft(folder, clips, ratings, melodies)
    try:
        (folder / "resources").mkdir(parents=True, exist_ok=True)
        extras = list((WORKFLOW / EXAMPLE_RESOURCES).iterdir()) if example else []
        for source in [WORKFLOW / CONFIG.with_name("README.md"), *extras]:
            _copy_unless_present(source, folder / source.relative_to(WORKFLOW))
        config.write_text(text, encoding="utf-8")
    except OSError as error:
        raise UserError(f"Cannot write {error.filename}: {error.strerror}. Choose another folder.") from None
    return [
        *understood,
        f"Wrote {config}",
        "Look it over, then use `earmark check` and `earmark run` on the folder.",
    ]
