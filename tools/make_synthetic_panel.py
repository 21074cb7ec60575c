"""Write the example's synthetic panel: the published human means, plus made-up bias and noise."""

from pathlib import Path

import numpy as np
import pandas as pd

TIMBRE = Path(__file__).parents[1] / "resources" / "timbre"
RATERS = 24

random = np.random.default_rng(0)
means = pd.read_csv(TIMBRE / "human_means.csv").pivot_table("rating", "stimulus", "scale", sort=False)
sheets = {}
for number in range(1, RATERS + 1):
    noisy = means + random.normal(0, 0.3) + random.normal(0, 1.0, means.shape)
    sheet = noisy.round().clip(1, 5).mask(random.random(means.shape) < 0.01).astype("Int64")
    sheets[f"synthetic-{number:02}", "first" if number <= RATERS // 2 else "second"] = sheet
pd.concat(sheets, names=["rater", "half"]).to_csv(TIMBRE / "synthetic_panel.csv", lineterminator="\n")
