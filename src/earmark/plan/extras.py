"""The extras that a study's jobs need when they run in this Python, and not in conda environments."""

from earmark.config.study import Study
from earmark.extras import require

# Generators and local language models say so themselves, as they need nothing while the store has their work.
EXTRA_OF_SECTION = {
    "tagging": "tagging",
    "memorability": "memorability",
    "melodies": "melody",
    "clips": "audio",
}


def require_extras(study: Study) -> None:
    extras = [extra for section, extra in EXTRA_OF_SECTION.items() if getattr(study, section)]
    require(*extras, needed_for="This study")
