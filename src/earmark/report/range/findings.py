"""The study's questions, answered in sentences. A difference is claimed only where its test found one."""

from collections.abc import Iterator

import pandas as pd

from earmark.report.range.phrases import (
    Row,
    both_ways,
    counted,
    estimate,
    listed,
    number,
    quoted,
    records,
    tested,
)
from earmark.report.range.results import Results


def _overview(results: Results) -> str:
    usable = (results["measures"]["status"] == "ok").sum()
    scope = f"{counted(len(results.models), 'model')} and {counted(len(results.prompts), 'prompt')}"
    if usable < 2:
        return f"Of {counted(len(results['measures']), 'clip')}, {usable} had sound: too few for a spread."
    synthetic = results.summary["synthetic"]
    return (
        f"{counted(usable, 'clip')} with sound, from {scope}, were compared. "
        + (f"The clips of {listed(synthetic)} are synthetic. " if synthetic else "")
        + "Spread is the mean distance between two clips. It is not quality: a wide cloud may be rich, or "
        "full of mistakes, so listen. Brackets hold 95% intervals."
    )


def _widths(results: Results) -> str:
    """The narrowest and widest model; or, where there is one model, prompt."""
    by_prompt = len(results.models) == 1 and (results["spread"]["n"] > 1).any()
    widths = results["spread" if by_prompt else "models"].dropna(subset="spread")
    sentences = []
    for attribute, rows in widths.groupby("attribute", sort=False):
        ends = [
            f"{estimate(row, 'spread', results.units[str(attribute)])} for "
            + (quoted(row["prompt"]) if by_prompt else results.label(row["model"]))
            for row in records(rows.sort_values("spread"))
        ]
        extent = f"runs from {ends[0]} to {ends[-1]}" if len(ends) > 1 else f"is {ends[0]}"
        sentences.append(f"In {attribute}, the spread{'' if by_prompt else ' over all prompts'} {extent}.")
    return " ".join(sentences)


def _model_ratios(results: Results) -> str:
    def narrow_first(row: Row) -> tuple[float, str, str, str]:
        # A significant ratio is undefined only where the second model has no spread at all.
        if row["ratio"] < 1:
            return row["ratio"], row["model_a"], row["model_b"], row["design"]
        return 1 / row["ratio"] if row["ratio"] > 0 else 0, row["model_b"], row["model_a"], row["design"]

    def say(_: str, found: pd.DataFrame) -> str:
        share, narrow, wide, design = min(map(narrow_first, records(found)))
        others = f", the largest of {len(found)} significant differences" if len(found) > 1 else ""
        return f"{results.label(narrow)} is {share:.0%} as wide as {results.label(wide)} ({design}){others}"

    return tested(results["model_ratios"], say, "No difference between the models' spreads was found")


def _who(results: Results, row: Row) -> str:
    return quoted(row["prompt"]) + (f" for {results.label(row['model'])}" if len(results.models) > 1 else "")


def _narrowing(results: Results) -> str:
    def name(side: pd.DataFrame) -> str:
        prompts = []
        for prompt, rows in side.groupby("prompt", sort=False):
            ratios = [
                f"×{row['ratio']:.2f}".replace("×nan", "from no spread")
                + (f" for {results.label(row['model'])}" if len(results.models) > 1 else "")
                for row in records(rows)
            ]
            prompts.append(f"{quoted(str(prompt))} ({listed(ratios)})")
        return listed(prompts)

    def say(_: str, found: pd.DataFrame) -> str:
        found = found.sort_values("ratio")
        words = ("the cloud is narrower than the baseline's with", "the cloud is wider with")
        return both_ways(found, found["ratio"] < 1, words, name)

    return tested(results["narrowing"], say, "No prompt was found to narrow or widen the baseline's cloud")


def _shifts(results: Results) -> str:
    shifts = results["shifts"]

    def say(attribute: str, found: pd.DataFrame) -> str:
        row = max(records(found), key=lambda row: row["shift"])
        tests = shifts.loc[shifts["attribute"] == attribute, "p"].count()
        return (
            f"the centroid moves from that of {quoted(results.baseline or '')} in {len(found):,} of "
            f"{counted(tests, 'test')}, furthest with {_who(results, row)}: "
            + estimate(row, "shift", results.units[attribute])
        )

    return tested(shifts, say, "No prompt was found to move the centroid")


def _unheard(results: Results) -> str:
    tests = results["shifts"].dropna(subset="significant")
    heard = tests.groupby(["model", "prompt"], sort=False, as_index=False)[["significant"]].any()
    if heard["significant"].all() or not heard["significant"].any():
        return ""
    deaf = listed((_who(results, row) for row in records(heard[~heard["significant"]])), 6)
    return f"No shift was found in any attribute with {deaf}: the words may be ignored, or the clips too few."


def _cosines(results: Results) -> str:
    def name(side: pd.DataFrame) -> str:
        return listed(
            f"{quoted(str(prompt))} ({counted(len(rows), 'pair')}, "
            f"mean cosine {number(round(rows['cosine'].mean(), 2))})"
            for prompt, rows in side.groupby("prompt", sort=False)
        )

    def say(_: str, found: pd.DataFrame) -> str:
        found = found.sort_values("cosine", ascending=False)
        words = ("models' shifts share a direction for", "models' shifts oppose each other for")
        return both_ways(found, found["cosine"] > 0, words, name)

    return tested(results["cosines"], say, "The models' shifts were not found to share a direction")


def _convergence(results: Results) -> str:
    def say(attribute: str, found: pd.DataFrame) -> str:
        def name(side: pd.DataFrame) -> str:
            return listed(
                f"{quoted(row['prompt'])} ({number(row['baseline_separation'])} to "
                + f"{number(row['separation'])} {results.units[attribute]}".strip()
                + " apart)"
                for row in records(side)
            )

        found = found.sort_values("change")
        return both_ways(
            found, found["change"] < 0, ("the models converge with", "the models part with"), name
        )

    return tested(
        results["convergence"], say, "No prompt was found to bring the models together or part them"
    )


def _model_distances(results: Results) -> str:
    def say(attribute: str, found: pd.DataFrame) -> str:
        row = max(records(found), key=lambda row: row["distance"])
        pair = listed(map(results.label, (row["model_a"], row["model_b"])))
        others = f", the largest of {len(found)} significant distances" if len(found) > 1 else ""
        distance = estimate(row, "distance", results.units[attribute])
        return f"the centroids of {pair} are {distance} apart ({row['design']}){others}"

    return tested(results["model_distances"], say, "No difference between the models' centroids was found")


def _faults(results: Results) -> str:
    faults = results["faults"]
    pooled = faults[faults["prompt"].isna()].dropna(subset="share").sort_values("share", ascending=False)
    sentences: list[str] = []
    absent: list[str] = []
    for fault, words in {
        "silent": "silent",
        "near-duplicate": "a near-duplicate",
        "clipped": "clipped",
    }.items():
        rows = records(pooled[pooled["fault"] == fault])
        shares = [
            f"{row['count']:,} of {row['n']:,} ({row['share']:.0%}) from {results.label(row['model'])}"
            for row in rows
            if row["count"]
        ]
        if shares:
            sentences.append(
                f"Clips that are {fault.replace('duplicate', 'duplicates')}: {listed(shares, 5)}."
            )
        elif rows:
            absent.append(words)
    cells = faults[faults["prompt"].notna() & (faults["fault"] == "near-duplicate")]
    stuck = cells.groupby("model", sort=False)[["count", "n"]].sum().query("count >= 0.9 * n").index
    if len(stuck):
        sentences.append(
            f"Nearly every clip from {listed(map(results.label, stuck))} repeats another of the same prompt: "
            "check that the seed reaches the generator."
        )
    if absent:
        sentences.append(f"No clip is {listed(absent, last='or')}.")
    return " ".join(sentences)


def _realism(results: Results) -> str:
    pooled = results["reference"][results["reference"]["prompt"].isna()].dropna(subset="kad")
    sentences: list[str] = []
    for attribute, models in pooled.groupby("attribute", sort=False):
        row = min(records(models), key=lambda row: row["kad"])
        rank = "has the lowest distance from" if len(models) > 1 else "is at this distance from"
        sentence = (
            f"In {attribute}, {results.label(row['model'])} {rank} the {results.recordings}: "
            f"KAD {estimate(row, 'kad')}, FAD {number(row['fad'])}."
        )
        if (models["kad_low"] <= row["kad_high"]).sum() > 1:
            sentence += " Another model's interval overlaps."
        if pd.notna(row["coverage"]):
            sentence += (
                f" Its clips cover {row['coverage']:.0%} of the recordings, where as many more would cover "
                f"{row['coverage_expected']:.0%}."
            )
        sentences.append(sentence)
    return " ".join(sentences)


def _scope(results: Results) -> Iterator[str]:
    axes = records(results["axes"].dropna(subset="pc1_variance"))
    if shown := [f"{a['pc1_variance'] + a['pc2_variance']:.0%} in {a['attribute']}" for a in axes]:
        yield f"The plots show part of the variance: {listed(shown, 9)}."
    if (results["axes"]["attribute"] == "timbre").any():
        hertz = results.summary["basis"]["features"]["bandwidth"]
        yield f"Timbre is compared up to {hertz:,} Hz ({results.summary['bandwidth_reason']})."


def findings(results: Results) -> list[str]:
    """One paragraph for each question that the clips can answer."""
    questions = (_overview, _widths, _model_ratios, _faults, _narrowing, _shifts, _unheard, _cosines)
    answers = [ask(results) for ask in (*questions, _convergence, _model_distances, _realism)]
    return [answer for answer in (*answers, " ".join(_scope(results))) if answer]
