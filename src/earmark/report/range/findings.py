"""The study's questions, answered in sentences. A difference is claimed only where its test found one."""

import textwrap
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from earmark.report.range.results import Results

MOST_NAMED = 3

Row = dict[Any, Any]


def number(value: float) -> str:
    return np.format_float_positional(round(value, 6), precision=3, fractional=False, trim="-").replace(
        "-", "−"
    )


def quoted(prompt: str) -> str:
    return f"'{textwrap.shorten(prompt, 80, placeholder='…')}'"


def listed(items: Iterable[str], most: int = MOST_NAMED, *, last: str = "and") -> str:
    names = list(items)
    if len(names) > most:
        names = [*names[:most], f"{len(names) - most:,} more"]
    return f" {last} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _rows(table: pd.DataFrame) -> list[Row]:
    return table.to_dict("records")


def _estimate(row: Row, value: str, unit: str = "") -> str:
    low, high = (row.get(f"{value}_{end}", row.get(f"ci_{end}")) for end in ("low", "high"))
    text = f"{number(row[value])} {unit}".strip()
    return text if pd.isna(low) else f"{text} [{number(low)}, {number(high)}]"


def _tested(table: pd.DataFrame, say: Callable[[str, pd.DataFrame], str], nothing: str) -> str:
    """A sentence for each attribute with significant rows, and one for all those that have none."""
    sentences, without = [], []
    for attribute, tests in table.dropna(subset="significant").groupby("attribute", sort=False):
        if tests["significant"].any():
            sentences.append(f"In {attribute}, {say(str(attribute), tests[tests['significant']])}.")
        else:
            without.append(str(attribute))
    return " ".join([*sentences, *([f"{nothing} in {listed(without, 9, last='or')}."] if without else [])])


def _both_ways(
    found: pd.DataFrame, lower: pd.Series, words: tuple[str, str], say: Callable[[pd.DataFrame], str]
) -> str:
    sides = (found[lower], found[~lower][::-1])
    return "; ".join(f"{word} {say(side)}" for word, side in zip(words, sides, strict=True) if len(side))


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


def _model_widths(results: Results) -> str:
    def say(attribute: str, found: pd.DataFrame) -> str:
        widths = results["models"][results["models"]["attribute"] == attribute]
        row = max(
            _rows(found),
            key=lambda row: abs(np.log(max(row["ratio"], 1e-12))) if pd.notna(row["ratio"]) else 99,
        )
        value = "within" if row["design"] == "within prompts" else "spread"
        narrow, wide = (row["model_a"], row["model_b"])[:: 1 if row["ratio"] < 1 else -1]
        narrow, wide = (
            f"{results.label(model)} at {_estimate(_rows(widths[widths['model'] == model])[0], value, results.units[attribute])}"
            for model in (narrow, wide)
        )
        how = "within a prompt" if value == "within" else "pooled over prompts"
        others = f" (the largest of {len(found)} significant differences)" if len(found) > 1 else ""
        return f"{how}, {narrow} is narrower than {wide}{others}"

    return _tested(results["model_ratios"], say, "No difference between the models' spreads was found")


def _prompt_widths(results: Results) -> str:
    """With one model there is none to compare it with, so its own clouds are described."""
    if len(results.models) > 1:
        return ""
    sentences = []
    for attribute, cells in results["spread"].dropna(subset="spread").groupby("attribute", sort=False):
        ends = _rows(cells.sort_values("spread"))
        unit = results.units[str(attribute)]
        low, high = (
            f"{_estimate(row, 'spread', unit)} for {quoted(row['prompt'])}" for row in (ends[0], ends[-1])
        )
        extent = f"runs from {low} to {high}" if len(ends) > 1 else f"is {low}"
        sentences.append(f"In {attribute}, the spread {extent}.")
    return " ".join(sentences)


def _who(results: Results, row: Row) -> str:
    return quoted(row["prompt"]) + (f" for {results.label(row['model'])}" if len(results.models) > 1 else "")


def _narrowing(results: Results) -> str:
    def name(side: pd.DataFrame) -> str:
        prompts = []
        for prompt, rows in side.groupby("prompt", sort=False):
            ratios = [
                f"×{row['ratio']:.2f}".replace("×nan", "from no spread")
                + (f" for {results.label(row['model'])}" if len(results.models) > 1 else "")
                for row in _rows(rows)
            ]
            prompts.append(f"{quoted(str(prompt))} ({listed(ratios)})")
        return listed(prompts)

    def say(_: str, found: pd.DataFrame) -> str:
        found = found.sort_values("ratio")
        words = ("the cloud is narrower than the baseline's with", "the cloud is wider with")
        return _both_ways(found, found["ratio"] < 1, words, name)

    return _tested(results["narrowing"], say, "No prompt was found to narrow or widen the baseline's cloud")


def _shifts(results: Results) -> str:
    shifts = results["shifts"]

    def say(attribute: str, found: pd.DataFrame) -> str:
        row = max(_rows(found), key=lambda row: row["shift"])
        tests = shifts.loc[shifts["attribute"] == attribute, "p"].count()
        return (
            f"the centroid moves from that of {quoted(results.baseline or '')} in {len(found):,} of "
            f"{counted(tests, 'test')}, furthest with {_who(results, row)}: "
            + _estimate(row, "shift", results.units[attribute])
        )

    return _tested(shifts, say, "No prompt was found to move the centroid")


def _unheard(results: Results) -> str:
    tested = results["shifts"].dropna(subset="significant")
    heard = tested.groupby(["model", "prompt"], sort=False, as_index=False)[["significant"]].any()
    if heard["significant"].all() or not heard["significant"].any():
        return ""
    deaf = listed((_who(results, row) for row in _rows(heard[~heard["significant"]])), 6)
    return f"No shift was found in any attribute with {deaf}: the words may be ignored, or the clips too few."


def _cosines(results: Results) -> str:
    def name(side: pd.DataFrame) -> str:
        return listed(
            f"{quoted(str(prompt))} ({counted(len(rows), 'pair')}, mean cosine {number(round(rows['cosine'].mean(), 2))})"
            for prompt, rows in side.groupby("prompt", sort=False)
        )

    def say(_: str, found: pd.DataFrame) -> str:
        found = found.sort_values("cosine", ascending=False)
        words = ("models' shifts share a direction for", "models' shifts oppose each other for")
        return _both_ways(found, found["cosine"] > 0, words, name)

    return _tested(results["cosines"], say, "The models' shifts were not found to share a direction")


def _convergence(results: Results) -> str:
    def say(attribute: str, found: pd.DataFrame) -> str:
        def name(side: pd.DataFrame) -> str:
            return listed(
                f"{quoted(row['prompt'])} ({number(row['baseline_separation'])} to "
                + f"{number(row['separation'])} {results.units[attribute]}".strip()
                + " apart)"
                for row in _rows(side)
            )

        found = found.sort_values("change")
        return _both_ways(
            found, found["change"] < 0, ("the models converge with", "the models part with"), name
        )

    return _tested(
        results["convergence"], say, "No prompt was found to bring the models together or part them"
    )


def _model_distances(results: Results) -> str:
    def say(attribute: str, found: pd.DataFrame) -> str:
        row = max(_rows(found), key=lambda row: row["distance"])
        return (
            f"centroids differ for {counted(len(found), 'pair')} of models; {results.label(row['model_a'])} and "
            f"{results.label(row['model_b'])} are {_estimate(row, 'distance', results.units[attribute])} apart "
            f"({row['design']})"
        )

    return _tested(results["model_distances"], say, "No difference between the models' centroids was found")


def _faults(results: Results) -> str:
    faults = results["faults"]
    pooled = faults[faults["prompt"].isna() & (faults["count"] > 0)].sort_values("share", ascending=False)
    sentences = []
    for fault in ("silent", "near-duplicate", "clipped"):
        shares = [
            f"{row['count']:,} of {row['n']:,} ({row['share']:.0%}) from {results.label(row['model'])}"
            for row in _rows(pooled[pooled["fault"] == fault])
        ]
        sentences.append(f"{fault.capitalize()} clips: {listed(shares, 5) or 'none'}.")
    cells = faults[faults["prompt"].notna() & (faults["fault"] == "near-duplicate")]
    stuck = cells.groupby("model", sort=False)[["count", "n"]].sum().query("count >= 0.9 * n").index
    if len(stuck):
        sentences.append(
            f"Nearly every clip from {listed(map(results.label, stuck))} repeats another of the same prompt: "
            "check that the seed reaches the generator."
        )
    return " ".join(sentences)


def _realism(results: Results) -> str:
    pooled = results["reference"][results["reference"]["prompt"].isna()].dropna(subset="kad")
    sentences = []
    for attribute, models in pooled.groupby("attribute", sort=False):
        row = min(_rows(models), key=lambda row: row["kad"])
        rank = "has the lowest distance from" if len(models) > 1 else "is at this distance from"
        sentence = (
            f"In {attribute}, {results.label(row['model'])} {rank} the {results.recordings}: "
            f"KAD {_estimate(row, 'kad')}, FAD {number(row['fad'])}."
        )
        if pd.notna(row["coverage"]):
            sentence += (
                f" It covers {row['coverage']:.0%} of them, where as many further recordings would cover "
                f"{row['coverage_expected']:.0%}."
            )
        sentences.append(sentence)
    return " ".join(sentences)


def _scope(results: Results) -> Iterator[str]:
    axes = _rows(results["axes"].dropna(subset="pc1_variance"))
    if shown := [f"{a['pc1_variance'] + a['pc2_variance']:.0%} in {a['attribute']}" for a in axes]:
        yield f"The plots show part of the variance: {listed(shown, 9)}."
    if (results["axes"]["attribute"] == "timbre").any():
        hertz = results.summary["basis"]["features"]["bandwidth"]
        yield f"Timbre is compared up to {hertz:,} Hz ({results.summary['bandwidth_reason']})."


def findings(results: Results) -> list[str]:
    """One paragraph for each question that the clips can answer."""
    questions = (_overview, _model_widths, _prompt_widths, _faults, _narrowing, _shifts, _unheard, _cosines)
    answers = [ask(results) for ask in (*questions, _convergence, _model_distances, _realism)]
    return [answer for answer in (*answers, " ".join(_scope(results))) if answer]
