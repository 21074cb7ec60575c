"""Which clips a set has and which shard each is in. Known before any job runs, so no checkpoint is needed."""

import hashlib
from pathlib import Path
from typing import Any, NamedTuple, TypedDict

from earmark.config.clips import ClipSet
from earmark.config.study import Study
from earmark.errors import UserError
from earmark.files import stamp
from earmark.plan.clip_files import ClipFile, clip_files
from earmark.plan.generate import planned_clips, receipts

NO_PROMPT = "(no prompt)"
MELODY_AUDIO = "results/melodies/{name}/audio"

# Pitch tracking of this many clips takes a minute or two, which dwarfs a job's start-up.
CLIPS_PER_SHARD = 40
# Enough to fill a laptop's cores; few enough for Snakemake to plan in seconds.
MIN_SHARDS, MAX_SHARDS = 4, 256


class ListedClip(TypedDict):
    clip: str
    file: str
    model: str
    prompt: str
    synthetic: bool
    others: dict[str, str | None]


def list_clips(clip_set: ClipSet, name: str) -> list[ListedClip]:
    """A set's clips, in its source's order. Where the source names no model, the set's name stands in."""
    if clip_set.generate:
        found = [
            (ClipFile(made.clip, made.file, made.model, made.prompt, {}), made.synthetic)
            for made in planned_clips(clip_set.generate)
        ]
    elif clip_set.melodies:
        audio = MELODY_AUDIO.format(name=clip_set.melodies)
        found = [
            (ClipFile(f"{melody}.wav", f"{audio}/{melody}.wav", None, melody.partition("/")[0], {}), True)
            for melody in clip_set._melody_ids
        ]
    else:
        try:
            found = [(file, False) for file in clip_files(Path(str(clip_set.path)))]
        except UserError as mistake:
            raise UserError(f"clips.{name}.path: {mistake}") from None
    return [
        ListedClip(
            clip=clip,
            file=file,
            model=model or name,
            prompt=prompt or NO_PROMPT,
            synthetic=synthetic or clip_set.synthetic,
            others=others,
        )
        for (clip, file, model, prompt, others), synthetic in found
    ]


def shard_of(clip: str, *, clips: int) -> int:
    """The shard of a clip's id in a set of that size, by linear hashing: a new shard splits just one."""
    count = min(max(-(-clips // CLIPS_PER_SHARD), MIN_SHARDS), MAX_SHARDS)
    slots = 1 << (count - 1).bit_length()
    slot = int.from_bytes(hashlib.sha256(clip.encode()).digest()[:4]) % slots
    return slot if slot < count else slot - slots // 2


class _Plan(NamedTuple):
    study: Study
    """Held so that its `id` stays its own."""
    order: list[str]
    shards: dict[int, list[ListedClip]]
    awaited: list[str]


_plans: dict[tuple[int, str], _Plan] = {}


def _plan(study: Study, name: str) -> _Plan:
    """List a set once per run, though every job asks."""
    if (key := (id(study), name)) not in _plans:
        clips = list_clips(study.clips[name], name)
        by_shard: dict[int, list[ListedClip]] = {}
        for clip in sorted(clips, key=lambda clip: clip["clip"]):
            by_shard.setdefault(shard_of(clip["clip"], clips=len(clips)), []).append(clip)
        generation = study.clips[name].generate
        waits_for = receipts(name, generation) if generation else []
        if melodies := study.clips[name].melodies:
            waits_for = [MELODY_AUDIO.format(name=melodies)]
        _plans[key] = _Plan(study, [clip["clip"] for clip in clips], by_shard, waits_for)
    return _plans[key]


def shards(study: Study, name: str) -> list[int]:
    """The shards of a clip set that have clips in them."""
    return sorted(_plan(study, name).shards)


def clip_order(study: Study, name: str) -> list[str]:
    """Ids in the order of the manifest, folder or generation."""
    return _plan(study, name).order


def shard_settings(study: Study, name: str, shard: int) -> dict[str, Any]:
    """All that one catalogue shard depends on. Stamps stand in for thousands of Snakemake inputs."""
    clip_set = study.clips[name]
    clips = _plan(study, name).shards.get(shard, [])
    # Generated files do not exist yet, and their names in the store change with their settings.
    stamps = [stamp(clip["file"]) for clip in clips] if clip_set.path else []
    return {"clips": clips, "stamps": stamps, "silent_below": clip_set.silent_below}


def awaited(study: Study, name: str) -> list[str]:
    """The outputs of other rules that must exist before a set's files do."""
    return _plan(study, name).awaited
