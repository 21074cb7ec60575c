"""What a listening test asks, and what the job that exports it depends on."""

from typing import Any

from earmark.config.experiments import MOST_RATING_VALUES, Experiment
from earmark.config.study import Study
from earmark.errors import UserError, suggest
from earmark.experiment.database import tally
from earmark.experiment.design import DESCRIBE_SCALES, Scale
from earmark.experiment.history import mistakes_in
from earmark.llm.questionnaire import load_questionnaire


def scales_of(settings: Experiment) -> list[Scale]:
    if settings.task == "describe":
        return DESCRIBE_SCALES
    asked = load_questionnaire(settings.questionnaire) if settings.questionnaire else settings
    low, high = asked.range
    if high - low >= MOST_RATING_VALUES:
        raise UserError(f"people can be offered up to {MOST_RATING_VALUES} values. Narrow the range.")
    return [
        Scale(name=name, question=name, low=low, high=high, anchors=asked.anchors) for name in asked.scales
    ]


def clip_sets(study: Study, settings: Experiment) -> dict[str, str]:
    """The sets that a test plays, each with the prefix that keeps its ids apart from the other's."""
    if settings.fillers is None:
        return {settings.clips: ""}
    if settings.fillers not in study.clips:
        raise UserError(
            f"fillers: there is no clip set '{settings.fillers}'. {suggest(settings.fillers, study.clips)}"
        )
    return {settings.clips: "", settings.fillers: f"{settings.fillers}:"}


def export_settings(name: str, settings: Experiment) -> dict[str, Any]:
    """The tally stands in for the store, whose file also changes when nobody has answered anything."""
    with mistakes_in(name):
        return {"task": settings.task, "goal": settings.responses_per_sound, "tally": tally(name)}
