"""Tables of tests: each prompt against the baseline or its neighbour, and each model against the others.

A table is one family of tests. `q` is its p adjusted for all of them, and `significant` says that q is
within `alpha` and the effect more than rounding.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from earmark.config.range_statistics import RangeStatistics
from earmark.expressive_range.cloud import Cloud
from earmark.expressive_range.contrasts import (
    Contrast,
    centroid_length,
    centroid_shift,
    paired_ratio,
    permutation_test,
    ratio,
    separation_change,
    shift_cosine,
    stratified_ratio,
)
from earmark.expressive_range.space import Row, Space, table
from earmark.expressive_range.uncertainty import Floats, adjust
from earmark.expressive_range.words import Neighbour

_TOO_FEW = "Needs at least two clips on each side, and three for some intervals."


def _result(name: str, contrast: Contrast, *, real: bool = True) -> Row:
    """`real` is false for a difference that is only rounding."""
    value, low, high, p = contrast
    return {name: value, "ci_low": low, "ci_high": high, "p": p, "real": real}


def _family(rows: Iterable[Row], *, text: str, numbers: str, alpha: float) -> pd.DataFrame:
    tests = table(rows, text=f"attribute {text} note", numbers=f"{numbers} ci_low ci_high p real")
    real, note = tests.pop("real"), tests.pop("note")
    q = adjust(tests["p"])
    significant = pd.Series((q <= alpha) & (real == 1), dtype="boolean").mask(np.isnan(q))
    return tests.assign(q=q, significant=significant, note=note)


def _arrow(start: Cloud, end: Cloud) -> Floats:
    return end.centre.position - start.centre.position


def _modifiers(spaces: Sequence[Space], baseline: str | None) -> Iterator[tuple[Space, Row, Cloud, Cloud]]:
    for space in spaces:
        for model, cells in space.cells.items():
            if baseline is None or baseline not in cells:
                continue
            for prompt, cloud in cells.items():
                if prompt != baseline:
                    row: Row = {"attribute": space.name, "model": model, "prompt": prompt}
                    yield space, row | {"n": cloud.n, "baseline_n": cells[baseline].n}, cells[baseline], cloud


def narrowing_table(spaces: Sequence[Space], settings: RangeStatistics) -> pd.DataFrame:
    """Each prompt's spread over the baseline's: a `ratio` under 1 is a narrower cloud."""
    rows = []
    for space, row, start, end in _modifiers(spaces, settings.baseline_prompt):
        if max(start.spread.value, end.spread.value) <= space.resolution:
            rows.append(row | {"note": "Neither cloud has any spread."})
        else:
            note = _TOO_FEW if min(start.n, end.n) < 3 else None
            rows.append(row | _result("ratio", ratio(end.spread, start.spread)) | {"note": note})
    return _family(rows, text="model prompt", numbers="n baseline_n ratio", alpha=settings.alpha)


def _shift(space: Space, row: Row, start: Cloud, end: Cloud, permutations: int) -> Row:
    if min(start.n, end.n) < 2:
        return row | {"note": _TOO_FEW}
    rng = space.stream("shift", row["model"], row["prompt"])
    shift = centroid_shift([(end, start)], permutations=permutations, rng=rng)
    return row | _result("shift", shift, real=shift.value > space.resolution)


def shift_table(spaces: Sequence[Space], settings: RangeStatistics) -> pd.DataFrame:
    """How far each prompt's centroid is from the baseline's: `observed`, and less the noise as `shift`."""
    rows = [
        _shift(space, row, start, end, settings.permutations)
        | {"observed": np.linalg.norm(_arrow(start, end))}
        for space, row, start, end in _modifiers(spaces, settings.baseline_prompt)
    ]
    return _family(rows, text="model prompt", numbers="n baseline_n observed shift", alpha=settings.alpha)


def _verdicts(tests: pd.DataFrame, alpha: float) -> "pd.Series[str]":
    """`deaf`, `heard` or `unclear` for each model and prompt, over all attributes.

    A test that finds nothing does not show that nothing is there, so `deaf` needs a yardstick: another
    model that surely moves twice as far. Bonferroni's bound then keeps chance from hiding a deaf model.
    """
    cases = [tests["model"], tests["prompt"]]
    moved = tests["significant"].fillna(False).astype(bool)
    yardstick = tests["ci_low"].where(moved).groupby([tests["attribute"], tests["prompt"]]).transform("max")
    level = alpha / (2 * tests["p"].groupby(cases).transform("count"))
    signs = pd.DataFrame(
        {
            "dwarfed": tests["ci_high"] < yardstick / 2,
            "firm": (moved & (tests["p"] <= level)) | (tests["ratio_p"] <= level),
            "heard": moved | (tests["ratio_q"] <= alpha),
            "unclear": tests["p"].notna(),
        }
    )
    signs = signs.groupby(cases).transform("any")
    signs.insert(0, "deaf", signs.pop("dwarfed") & ~signs.pop("firm"))
    return signs.idxmax(axis=1).where(signs["unclear"]).astype("str")


def word_table(
    spaces: Sequence[Space], neighbours: Mapping[str, Neighbour], settings: RangeStatistics
) -> pd.DataFrame:
    """The `shift` and spread `ratio` from the `words` that a prompt adds to the one it is set `against`."""
    rows = []
    for space in spaces:
        for model, cells in space.cells.items():
            for prompt, end in cells.items():
                if prompt in neighbours and (start := cells.get(neighbours[prompt].against)):
                    spread = stratified_ratio([(end, start)], resolution=space.resolution)
                    row: Row = {"attribute": space.name, "model": model, "prompt": prompt}
                    row |= neighbours[prompt]._asdict() | {"ratio": spread.value, "ratio_p": spread.p}
                    rows.append(_shift(space, row, start, end, settings.permutations))
    text, numbers = "model prompt against words verdict", "ratio ratio_p ratio_q shift"
    tests = _family(rows, text=text, numbers=numbers, alpha=settings.alpha)
    tests["ratio_q"] = adjust(tests["ratio_p"])
    return tests.assign(verdict=_verdicts(tests, settings.alpha))


def cosine_table(spaces: Sequence[Space], shifts: pd.DataFrame, settings: RangeStatistics) -> pd.DataFrame:
    """Whether two models' shifts point the same way. A shift that may be noise has no direction."""
    found = set(map(tuple, shifts.loc[shifts["significant"], ["attribute", "model", "prompt"]].to_numpy()))
    arrows: dict[tuple[str, str], dict[str, tuple[Cloud, Cloud]]] = {}
    for space, row, start, end in _modifiers(spaces, settings.baseline_prompt):
        arrows.setdefault((space.name, row["prompt"]), {})[row["model"]] = start, end
    rows = []
    for (attribute, prompt), models in arrows.items():
        for a, b in combinations(models, 2):
            first, second = _arrow(*models[a]), _arrow(*models[b])
            observed = first @ second / (np.linalg.norm(first) * np.linalg.norm(second) or np.nan)
            row = {"attribute": attribute, "prompt": prompt, "model_a": a, "model_b": b, "observed": observed}
            if {(attribute, a, prompt), (attribute, b, prompt)} <= found:
                rows.append(row | _result("cosine", shift_cosine(models[a], models[b])))
            else:
                rows.append(row | {"note": "At least one of the shifts cannot be told from noise."})
    return _family(rows, text="prompt model_a model_b", numbers="observed cosine", alpha=settings.alpha)


def convergence_table(spaces: Sequence[Space], settings: RangeStatistics) -> pd.DataFrame:
    """Whether a prompt brings the models' centroids together (a negative `change`) or parts them."""
    moves: dict[tuple[str, str, float], list[tuple[Cloud, Cloud]]] = {}
    for space, row, start, end in _modifiers(spaces, settings.baseline_prompt):
        if min(start.n, end.n) > 1:
            moves.setdefault((space.name, row["prompt"], space.resolution), []).append((start, end))
    rows = []
    for (attribute, prompt, resolution), models in moves.items():
        if len(models) > 1:
            before, after, change = separation_change(*zip(*models, strict=True))
            rows.append(
                {"attribute": attribute, "prompt": prompt, "models": len(models)}
                | {"baseline_separation": before, "separation": after}
                | _result("change", change, real=abs(change.value) > resolution)
            )
    numbers = "models baseline_separation separation change"
    return _family(rows, text="prompt", numbers=numbers, alpha=settings.alpha)


def _compare_models(space: Space, a: str, b: str, permutations: int) -> tuple[Row, Contrast, Contrast]:
    """The design that two models' clips allow, their spread ratio, and their centroids' distance."""
    rng = space.stream("models", a, b)
    first, second = space.cells[a], space.cells[b]
    shared = [(first[prompt], second[prompt]) for prompt in sorted(first.keys() & second.keys())]
    strata = [pair for pair in shared if min(cloud.n for cloud in pair) > 2]
    design = {"design": "within prompts", "prompts": len(strata)}
    if len(shared) > 2 and 2 * len(strata) < len(shared):
        # One random clip for each prompt, so that the pairs are independent.
        picked = rng.permutation(np.array([[cloud.vectors[0] for cloud in pair] for pair in shared]))
        distance = centroid_length([(1, Cloud(picked[:, 0] - picked[:, 1]))])
        p = permutation_test([(x[None], y[None]) for x, y in picked], permutations=permutations, rng=rng)
        design = {"design": "paired by prompt", "prompts": len(shared)}
        return design, paired_ratio(Cloud(picked[:, 0]), Cloud(picked[:, 1])), distance._replace(p=p)
    if not strata:
        strata, design = [(space.models[a], space.models[b])], {"design": "pooled"}
        if min(cloud.n for cloud in strata[0]) < 2:
            return design | {"note": _TOO_FEW}, Contrast(), Contrast()
    distance = centroid_shift(strata, permutations=permutations, rng=rng)
    return design, stratified_ratio(strata, resolution=space.resolution), distance


def model_pair_tables(spaces: Sequence[Space], settings: RangeStatistics) -> dict[str, pd.DataFrame]:
    """`model_ratios` (model a's spread over model b's) and `model_distances` (between their centroids)."""
    ratios, distances = [], []
    for space in spaces:
        for a, b in combinations(space.models, 2):
            design, spread, distance = _compare_models(space, a, b, settings.permutations)
            row = {"attribute": space.name, "model_a": a, "model_b": b} | design
            ratios.append(row | _result("ratio", spread))
            distances.append(row | _result("distance", distance, real=distance.value > space.resolution))
    text, alpha = "model_a model_b design", settings.alpha
    return {
        "model_ratios": _family(ratios, text=text, numbers="prompts ratio", alpha=alpha),
        "model_distances": _family(distances, text=text, numbers="prompts distance", alpha=alpha),
    }
