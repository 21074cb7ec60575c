"""Comparisons between clouds. Distances between centroids have the part owed to sampling taken out."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from earmark.expressive_range.cloud import Centre, Cloud, mean_spread
from earmark.expressive_range.uncertainty import Estimate, Floats, jackknife

# A test stops once this many shuffles have beaten the data (Besag and Clifford 1991).
ENOUGH_BEATEN = 50
WEIGHTS_AT_ONCE = 2_000_000


class Contrast(NamedTuple):
    value: float = np.nan
    ci_low: float = np.nan
    ci_high: float = np.nan
    p: float = np.nan


def _root(square: float) -> float:
    return float(np.sqrt(np.maximum(square, 0)))


def ratio_from_log(log_ratio: Estimate) -> Contrast:
    value, low, high = np.exp(np.minimum([log_ratio.value, *log_ratio.interval()], 50))
    return Contrast(value, low, high, log_ratio.p())


def ratio(top: Estimate, bottom: Estimate) -> Contrast:
    """The ratio of two independent spreads, with Welch's interval and test on the log scale."""
    if not (top.value > 0 and bottom.value > 0):
        difference = Estimate.of(top.value - bottom.value, [top[1:], bottom[1:]])
        return Contrast(top.value / bottom.value if bottom.value > 0 else np.nan, p=difference.p())
    parts = [(side.variance / side.value**2, side.df) for side in (top, bottom)]
    return ratio_from_log(Estimate.of(np.log(top.value / bottom.value), parts))


def stratified_ratio(strata: Sequence[tuple[Cloud, Cloud]], *, resolution: float = 0) -> Contrast:
    """The ratio of two groups' spreads over strata, each of which counts alike however wide it is.

    Each stratum's spreads a and b are divided by m, their mean weighted by size, and the ratio is
    Σ(a/m) / Σ(b/m), as in Mantel and Haenszel's estimate. A mean of log ratios would be biased where the
    sizes differ, and undefined where one cloud has collapsed. Strata no wider than `resolution` say nothing.
    """
    strata = [pair for pair in strata if max(cloud.spread.value for cloud in pair) > resolution]
    if not strata:
        return Contrast()
    spreads, variances, dfs = np.array([[cloud.spread for cloud in pair] for pair in strata]).transpose(
        2, 0, 1
    )
    sizes = [[cloud.n for cloud in pair] for pair in strata]
    scales = np.average(spreads, weights=sizes, axis=1, keepdims=True)
    top, bottom = np.sum(spreads / scales, axis=0)
    if not (top > 0 and bottom > 0):
        return ratio(*(mean_spread(side) for side in zip(*strata, strict=True)))
    # Where the strata share one ratio, the error is that of the mean of their log ratios.
    relative = np.divide(variances, spreads**2, out=np.zeros_like(spreads), where=spreads > 0)
    parts = zip((relative / len(strata) ** 2).flat, dfs.flat, strict=True)
    return ratio_from_log(Estimate.of(np.log(top / bottom), parts))


def paired_ratio(top: Cloud, bottom: Cloud) -> Contrast:
    """The ratio of the spreads of two clouds whose rows are paired."""
    above, below = top.spread.value, bottom.spread.value
    if not (above > 0 and below > 0):
        return ratio(top.spread, bottom.spread)
    influence = top.influence / above - bottom.influence / below
    return ratio_from_log(Estimate.from_influence(np.log(above / below), influence))


def centroid_length(terms: Sequence[tuple[float, Cloud]]) -> Contrast:
    """The length of Σ weight × centroid over independent clouds: √(observed² − expected noise²).

    The square s has variance 4·s·v + 2·tr(Σ²), where Σ is the arrow's covariance and v its variance along
    the arrow. The interval holds every s that is within t standard errors of the estimate.
    """
    arrow = np.sum([weight * cloud.centre.position for weight, cloud in terms], axis=0)
    errors = [weight * (c.vectors - c.centre.position) / np.sqrt(c.n * (c.n - 1)) for weight, c in terms]
    direction = arrow / (np.linalg.norm(arrow) or 1)
    along = Estimate.of(0, [(np.sum((rows @ direction) ** 2), len(rows) - 1) for rows in errors])
    stacked = np.vstack(errors)
    products = stacked @ stacked.T if len(stacked) < len(arrow) else stacked.T @ stacked
    length = _root(arrow @ arrow - np.trace(products))
    scatter = 2 * along._replace(variance=np.sum(products**2)).margin ** 2
    middle = length**2 + 2 * along.margin**2
    reach = _root(middle**2 - length**4 + scatter)
    return Contrast(length, _root(middle - reach), _root(middle + reach))


def permutation_test(
    strata: Sequence[tuple[Floats, Floats]], *, permutations: int, rng: np.random.Generator
) -> float:
    """The p that two groups share a centroid, from shuffling clips between them within each stratum.

    Each stratum is a pair of clips × features; with one clip on each side this is the paired test. The
    squared distance is divided by its expected noise, so a difference in spread does not pass for a shift.
    """
    by_size: dict[int, list[tuple[Floats, Floats]]] = {}
    for first, second in strata:
        both = np.vstack([first, second]) - first[0]
        weights = np.repeat([1 / len(first), -1 / len(second)], [len(first), len(second)])
        by_size.setdefault(len(both), []).append((both - both.mean(axis=0), weights))
    vectors = np.vstack([rows for group in by_size.values() for rows, _ in group])
    layouts = [np.array([weights for _, weights in group]) for group in by_size.values()]
    squares = np.sum(vectors**2, axis=1)
    if not squares.any():
        return 1.0

    def statistic(weights: list[Floats]) -> Floats:
        flat = np.hstack([part.reshape(len(part), -1) for part in weights])
        return np.asarray(np.sum((flat @ vectors) ** 2, axis=1) / (flat**2 @ squares))

    observed = statistic([layout[None] for layout in layouts])[0] * (1 - 1e-9)
    done = beaten = 0
    while done < permutations:
        count = min(permutations - done, max(done, 200), max(WEIGHTS_AT_ONCE // len(vectors), 1))
        shuffled = [rng.permuted(np.tile(layout, (count, 1, 1)), axis=2) for layout in layouts]
        wins = np.flatnonzero(statistic(shuffled) >= observed)
        if beaten + len(wins) >= ENOUGH_BEATEN:
            return ENOUGH_BEATEN / (done + int(wins[ENOUGH_BEATEN - beaten - 1]) + 1)
        done, beaten = done + count, beaten + len(wins)
    return (beaten + 1) / (permutations + 1)


def centroid_shift(
    strata: Sequence[tuple[Cloud, Cloud]], *, permutations: int, rng: np.random.Generator
) -> Contrast:
    """The distance between two groups' centroids, each stratum counting alike, and its permutation test."""
    terms = [
        (sign / len(strata), cloud) for pair in strata for sign, cloud in zip((1, -1), pair, strict=True)
    ]
    p = permutation_test([(a.vectors, b.vectors) for a, b in strata], permutations=permutations, rng=rng)
    return centroid_length(terms)._replace(p=p)


def _squared_distance(first: Centre, second: Centre) -> float:
    return float(np.sum((first.position - second.position) ** 2)) - first.noise - second.noise


def _cosine(start_a: Centre, end_a: Centre, start_b: Centre, end_b: Centre) -> float:
    lengths = _root(_squared_distance(start_a, end_a)) * _root(_squared_distance(start_b, end_b))
    product = (end_a.position - start_a.position) @ (end_b.position - start_b.position)
    return float(product / lengths) if lengths > 0 else np.nan


def shift_cosine(first: tuple[Cloud, Cloud], second: tuple[Cloud, Cloud]) -> Contrast:
    """The cosine between two shifts, each (from, to), corrected for the noise that pulls it towards 0."""
    cosine = jackknife(_cosine, *(cloud.centres for cloud in (*first, *second)))
    value = float(np.clip(cosine.value, -1, 1))
    low, high = np.clip(cosine._replace(value=value).interval(), -1, 1)
    return Contrast(value, low, high, cosine.p())


def _squared_separation(*centres: Centre) -> float:
    return float(np.mean([_squared_distance(*pair) for pair in combinations(centres, 2)]))


def separation_change(before: Sequence[Cloud], after: Sequence[Cloud]) -> tuple[float, float, Contrast]:
    """The RMS distance between the models' centroids before and after, and its change.

    The test is on the squares, which are unbiased; a² − b² = (a − b)(a + b) gives the change.
    """
    old, new = (jackknife(_squared_separation, *(c.centres for c in side)) for side in (before, after))
    start, end = _root(old.value), _root(new.value)
    squares = Estimate.of(end**2 - start**2, [old[1:], new[1:]])
    low, high = np.divide(squares.interval(), start + end or np.nan)
    return start, end, Contrast(end - start, low, high, squares.p())
