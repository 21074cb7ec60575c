"""Intraclass correlations that keep every rating when cells are missing."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import lsqr

from earmark.ratings.consistency import as_matrix
from earmark.ratings.correlation import varies


class Icc(NamedTuple):
    single: float
    """ICC(2,1): the reliability of one rater."""
    average: float
    """ICC(2,k): that of the mean rating, where k is the harmonic mean of the raters per stimulus."""


def intraclass_correlation(ratings: ArrayLike) -> Icc:
    """Two-way random, absolute-agreement ICCs of raters × stimuli, NaN where missing or undefined.

    ICC = stimulus variance / (stimulus variance + (rater variance + error variance) / k). The variances
    come from Henderson's method III, which on complete data gives Shrout and Fleiss's (1979) values.
    """
    matrix = as_matrix(ratings)
    given = ~np.isnan(matrix)
    values = matrix[given]
    if not varies(values):
        return Icc(np.nan, np.nan)
    values = (values - values.mean()) / values.std()
    rater, stimulus = (np.unique(index, return_inverse=True)[1] for index in np.nonzero(given))
    count, raters, stimuli = len(values), rater.max() + 1, stimulus.max() + 1

    # Columns of unit length make the least squares converge in a few steps.
    by_rater, by_stimulus = (
        sparse.csr_array((np.bincount(index)[index] ** -0.5, (np.arange(count), index)))
        for index in (rater, stimulus)
    )
    design = sparse.hstack([by_rater, by_stimulus], format="csr")
    rank = raters + stimuli - connected_components(design.T @ design, directed=False)[0]
    if rank == count:
        return Icc(np.nan, np.nan)
    residual = np.sum((values - design @ lsqr(design, values, atol=1e-12, btol=1e-12)[0]) ** 2)
    error = residual / (count - rank)

    def variance_beyond(other: sparse.csr_array) -> float:
        gain = values @ values - np.sum((other.T @ values) ** 2) - residual
        return float((gain - (rank - other.shape[1]) * error) / (count - other.shape[1]))

    signal, noise = variance_beyond(by_rater), variance_beyond(by_stimulus) + error
    per_stimulus = 1 / np.mean(1 / np.bincount(stimulus))
    totals = signal + noise, signal + noise / per_stimulus
    return Icc(*(float(signal / total) if total > 1e-9 else np.nan for total in totals))
