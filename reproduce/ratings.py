"""The timbre study beside its published figures, and the voices beside R's psych."""

from pathlib import Path

import pandas as pd

Rows = list[tuple[str, str, str]]

# Median IRC, ICC(2,1) and ICC(2,k), from R with psych 2.6.1.
VOICES = {
    "hell": (0.48806, 0.41926, 0.94942),
    "warm": (0.15784, 0.13952, 0.80827),
    "heiser": (0.29249, 0.20282, 0.86868),
}


def _table(study: Path, name: str, table: str) -> pd.DataFrame:
    return pd.read_parquet(study / "results/ratings" / name / "data" / f"{table}.parquet")


def _timbre(study: Path) -> Rows:
    published = pd.read_csv(study / "resources/timbre/published_per_scale.csv", index_col="scale")["r"]
    ours = _table(study, "timbre", "agreement").set_index("scale")["r"]
    rows = [
        (f"ChatGPT and people, r: {scale}", f"{r:.2f}", f"{ours[scale]:.3f}")
        for scale, r in published.items()
    ]
    rows.append(("Largest difference in r", "", f"{(ours - published).abs().max():.4f}"))
    factors = _table(study, "timbre", "factors").set_index("group")
    for group, printed, psych in [("human", 82, 85.9), ("chatgpt", 70, 73.5)]:
        explained = f"{factors.loc[group, 'variance_explained']:.1%}"
        rows.append((f"Factors, {group}", "3", str(factors.loc[group, "n_factors"])))
        rows.append((f"Variance explained, {group}", f"{printed}% (psych: {psych}%)", explained))
    matching = _table(study, "timbre", "factor_matching").set_index("comparison")["r"]
    pairs = matching["pair"].abs()
    return [
        *rows,
        ("Loadings' r, pair by pair, in size", "0.003 to 0.38", f"{pairs.min():.2f} to {pairs.max():.2f}"),
        (
            "Loadings' r overall (depends on order and sign)",
            "-0.07",
            f"{matching['overall, as numbered']:.2f}",
        ),
    ]


def _local_panel(study: Path) -> Rows:
    r = _table(study, "local_panel", "agreement").groupby("group")["r"].median()
    irc = _table(study, "local_panel", "irc_summary").set_index("group").loc["smollm2"]
    return [
        ("SmolLM2-135M and people, median r", f"ChatGPT: {r['chatgpt']:.2f}", f"{r['smollm2']:.2f}"),
        ("SmolLM2-135M, median IRC", "people: 0.20; ChatGPT: 0.26", f"{irc['median_irc']:.3f}"),
        ("SmolLM2-135M, shuffled baseline", "ChatGPT: 0.022", f"{irc['baseline']:.3f}"),
    ]


def _voices(study: Path) -> Rows:
    irc = _table(study, "voices", "irc").set_index("scale")[["median_irc", "icc_single", "icc_average"]]
    factors = _table(study, "voices", "factors").iloc[0]
    rows = [
        (f"Voices, {scale}: IRC, ICC(2,1), ICC(2,k)", *(" ".join(f"{x:.5f}" for x in row) for row in pair))
        for scale, from_r in VOICES.items()
        for pair in [(from_r, irc.loc[scale])]
    ]
    return [
        *rows,
        ("Voices: Mardia's b1p, b2p", "163.37 1462.98", f"{factors['b1p']:.2f} {factors['b2p']:.2f}"),
        ("Voices: KMO", "0.92862", f"{factors['kmo']:.5f}"),
    ]


def rows(study: Path) -> Rows:
    return _timbre(study) + _local_panel(study) + _voices(study)
