"""The methods of a ratings analysis, as a paper would state them, with their sources."""

from collections.abc import Iterator

from earmark.report.ratings.results import Results

STUDY = (
    "Siedenburg, K., & Saitis, C. (2023). The language of sounds unheard: Exploring musical timbre semantics "
    "of large language models. arXiv:2304.07830."
)
_ICC = (
    "Shrout, P. E., & Fleiss, J. L. (1979). Intraclass correlations: Uses in assessing rater reliability. "
    "Psychological Bulletin, 86, 420–428."
)
_FACTORS = [
    "Horn, J. L. (1965). A rationale and test for the number of factors in factor analysis. "
    "Psychometrika, 30, 179–185.",
    "Mardia, K. V. (1970). Measures of multivariate skewness and kurtosis with applications. "
    "Biometrika, 57, 519–530.",
]
_TUCKER = (
    "Lorenzo-Seva, U., & ten Berge, J. M. F. (2006). Tucker's congruence coefficient as a meaningful index "
    "of factor similarity. Methodology, 2, 57–64."
)


def methods(results: Results) -> Iterator[tuple[str, list[str]]]:
    """A paragraph and its citations for each analysis that gave a result."""
    agreement, irc, factors = (results.settings[key] for key in ("agreement", "irc", "factors"))
    if results["agreement"]["r"].notna().any() or len(results["subgroup_agreement"]):
        centred = (
            ", shifted so that their median was the estimate" if agreement["interval"] == "centred" else ""
        )
        paragraph = (
            "Agreement on a scale was Pearson's r between two groups' mean ratings, over the stimuli that both "
            f"rated (Siedenburg & Saitis, 2023). {results.confidence} intervals were percentiles of "
            f"{agreement['iterations']:,} bootstrap draws{centred}. One kind resampled the raters of each group "
            "that had them, and holds for these stimuli alone; the other also resampled the stimuli. Groups "
            "were ranked by their mean r over common scales and stimuli, with intervals of the second kind."
        )
        yield paragraph, [STUDY]
    if results["ceiling"]["split_half_r"].notna().any():
        paragraph = (
            "The reference's raters were repeatedly split at random into halves. The mean r between the halves' "
            "profiles gave a reliability of 2r / (1 + r), whose square root is the ceiling on agreement."
        )
        yield paragraph, []
    if len(results["irc_summary"]):
        paragraph = (
            "The inter-rater correlation (IRC) of a scale was the median Pearson r over all pairs of raters, "
            "each over at least three shared stimuli (Siedenburg & Saitis, 2023). Its baseline was percentile "
            f"{irc['percentile']:g} of {irc['iterations']:,} such medians, after shuffling each rater's ratings "
            "among the stimuli that they had rated. ICC(2,1) and ICC(2,k) followed Shrout and Fleiss (1979), "
            "with variances by Henderson's method III where cells were missing."
        )
        if len(results["irc_comparison"]):
            paragraph += (
                " Groups' IRCs were compared over scales by Wilcoxon's signed-rank test, reference minus group, "
                "without correction for multiple comparisons."
            )
        yield paragraph, [STUDY, _ICC]
    if len(results["eigenvalues"]):
        rotation = {
            "oblimin": f"rotated by direct oblimin {'with' if factors['kaiser'] else 'without'} Kaiser normalisation",
            "varimax": "rotated by varimax with Kaiser normalisation",
            "none": "left unrotated",
        }[factors["rotation"]]
        data = {
            "means": "the stimuli's means",
            "rows": "one row per rater and stimulus, where raters were known",
        }
        number = (
            "set the number of factors"
            if factors["n"] == "auto"
            else f"{factors['n']} factors were asked for"
        )
        paragraph = (
            f"Scales were correlated pairwise over {data[factors['data']]}, and checked by KMO and Mardia's (1970) "
            "test. Parallel analysis (Horn, 1965) compared component eigenvalues with their 95th percentile in "
            f"{factors['iterations']:,} normal data sets, and {number}. Factors were extracted by iterated "
            f"principal axes and {rotation}. Scores were regression estimates."
        )
        yield paragraph, _FACTORS
    if len(results["factor_matching"]):
        paragraph = (
            "Loadings were compared with the reference's by Pearson's r, with 95% intervals from resampling "
            "scales, and by Tucker's congruence (Lorenzo-Seva & ten Berge, 2006). Factors were paired one to one "
            "so as to maximise absolute congruence, which makes even unrelated solutions look somewhat alike."
        )
        yield paragraph, [_TUCKER]
