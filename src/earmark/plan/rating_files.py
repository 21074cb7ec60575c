"""What the job that reads an analysis's ratings depends on."""

from typing import Any

from earmark.config.ratings import RatingsAnalysis
from earmark.files import stamp
from earmark.globs import matching_files
from earmark.llm.questionnaire import load_questionnaire
from earmark.plan.listeners import listener_groups


def rating_inputs(name: str, settings: dict[str, Any]) -> dict[str, Any]:
    """The input files of a job with these `reading_settings`."""
    inputs: dict[str, Any] = {"files": list(settings["stamps"])}
    if len(settings["groups"]) < len(settings["order"]):
        inputs |= {
            key: f"results/ratings/{name}/data/{key}.parquet" for key in ("reply_ratings", "reply_groups")
        }
    return inputs


def reading_settings(analysis: RatingsAnalysis) -> dict[str, Any]:
    """Only what changes the ratings that are read; the statistics' settings stay out."""
    files = [path for group in analysis.file_groups.values() for path in matching_files(group.file)]
    listeners = listener_groups(analysis)
    settings: dict[str, Any] = {
        "order": [
            name for name in analysis.groups if name in listeners or name not in analysis.experiment_groups
        ],
        "groups": analysis.file_groups | listeners,
        "reference": analysis.reference,
        "range": analysis.range,
        "stamps": {str(path): stamp(path) for path in files}
        | {group.file: None for group in listeners.values()},
        "questionnaire": None,
    }
    if analysis.questionnaire:
        asked = load_questionnaire(analysis.questionnaire)
        settings["questionnaire"] = {"range": asked.range, "stimulus": asked.stimuli, "scale": asked.scales}
    return settings
