import numpy as np
import pandas as pd
import pytest
from rating_panels import QUICK, panel, planted_profiles, timbre_means
from support import real_data

from earmark.config.rating_statistics import AgreementSettings
from earmark.errors import UserError
from earmark.ratings.agreement import noise_ceiling, profile_agreement, split_half
from earmark.ratings.agreement_tables import analyse_agreement

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def agreement_of(*groups, **options):
    return analyse_agreement(pd.concat(groups), settings=QUICK.agreement, **options)


def test_timbre_correlations_are_the_published_ones():
    found = agreement_of(timbre_means()).agreement.set_index("scale")
    published = pd.read_csv(real_data("timbre/published_per_scale.csv"), index_col="scale")
    assert len(found) == 20
    assert (found["r"] - published["r"]).abs().max(skipna=False) < 0.006
    assert found[["ci_low", "ci_high", "resampled"]].isna().all(axis=None), "means have no raters to resample"
    assert found["r"].between(found["stimuli_ci_low"], found["stimuli_ci_high"]).all()


@pytest.mark.parametrize("new_stimuli", [False, True])
@pytest.mark.parametrize("likeness", [0.3, 0.9])
def test_intervals_cover_the_mean_r_of_repeated_studies(new_stimuli, likeness):
    rng = np.random.default_rng(0)
    fixed = rng.normal(size=(2, 24))
    studies = []
    for seed in range(200):
        first, own = rng.normal(size=(2, 24)) if new_stimuli else fixed
        second = likeness * first + np.sqrt(1 - likeness**2) * own
        panels = (profile + 1.5 * rng.normal(size=(30, 24)) for profile in (first, second))
        studies.append(
            profile_agreement(*panels, resample_stimuli=new_stimuli, settings=QUICK.agreement, seed=seed)
        )
    r, low, high = np.transpose(studies)
    assert np.mean((low <= r.mean()) & (r.mean() <= high)) > 0.88
    assert np.mean(high - low) < 1.5 * 3.92 * r.std()


def test_the_percentile_interval_is_that_of_a_plain_loop():
    rng = np.random.default_rng(0)
    profile = rng.normal(size=20)
    ratings = profile + 2 * rng.normal(size=(15, 20))
    loop = [np.corrcoef(profile, rng.choice(ratings, 15).mean(axis=0))[0, 1] for _ in range(3000)]
    found = profile_agreement([profile], ratings, settings=AgreementSettings(interval="percentile"))
    assert found[1:] == pytest.approx(np.percentile(loop, [2.5, 97.5]), abs=0.02)


def test_the_ceiling_is_what_a_second_panel_and_the_truth_reach():
    rng = np.random.default_rng(0)
    truth = rng.normal(size=2000)
    first, second = truth + 3 * rng.normal(size=(2, 16, 2000))
    reached = [np.corrcoef(first.mean(axis=0), other)[0, 1] for other in (second.mean(axis=0), truth)]
    assert noise_ceiling(split_half(first)) == pytest.approx(reached, abs=0.03)
    assert np.isnan([split_half(first[:3]), *noise_ceiling(-0.1)]).all()


def test_the_ranking_finds_the_planted_order_and_does_not_part_twins():
    rng = np.random.default_rng(0)
    profiles = planted_profiles(rng, stimuli=40)
    good, poor = (profiles + error * rng.normal(size=profiles.shape) for error in (0.5, 2))
    groups = {"people": profiles, "poor": poor, "good": good, "twin": good}
    ranking = agreement_of(*(panel(name, own, rng, raters=10) for name, own in groups.items())).ranking
    first, second, last = ranking.itertuples()
    assert ({first.group, second.group}, last.group, last.rank) == ({"good", "twin"}, "poor", 3)
    assert second.gap_low < 0 < second.gap_high
    assert (last.gap_low > 0, last.share_first) == (True, 0)
    assert first.ci_low < first.mean_r < first.ci_high
    assert first.mean_r < first.reliability < first.ceiling < 1


def test_a_group_gains_no_rank_by_skipping_what_is_hard():
    rng = np.random.default_rng(0)
    profiles = planted_profiles(rng)
    answers = profiles + 0.3 * rng.normal(size=profiles.shape)
    answers[:, 0] *= -1
    answers[0] *= -3
    flat = np.where(np.arange(9) == 0, 2.0, answers)
    ranking = agreement_of(
        panel("people", profiles),
        panel("all", answers),
        panel("flat", flat),
        panel("skips", answers).query("stimulus != 'sound0'"),
        panel("little", profiles).query("scale == 'scale1'"),
    ).ranking.set_index("group")
    assert list(ranking["rank"].dropna()) == [1, 1, 1]
    assert list(ranking.loc["all", ["n_scales", "n_stimuli"]]) == [8, 23]
    assert ranking.loc["little"].drop("note").isna().all()


def test_partly_shared_designs_use_what_is_shared_and_say_what_is_not():
    rng = np.random.default_rng(0)
    profiles = planted_profiles(rng, scales=5)
    other = profiles + rng.normal(size=profiles.shape)
    other[5:, 0] = other[2:, 1] = other[:, 2] = np.nan
    other[:, 3] = 0.1
    found = agreement_of(panel("people", profiles[:, :4]), panel("model", other, rng, raters=3, noise=0))
    table = found.agreement
    assert table["r"][0] == pytest.approx(np.corrcoef(profiles[:5, 0], other[:5, 0])[0, 1])
    assert (table["n_stimuli"][0], table["resampled"][0]) == (5, None), "identical raters are not resampled"
    assert table.loc[0, ["ci_low", "stimuli_ci_low"]].isna().all()
    assert table.loc[1:, ["r", "ci_low", "ci_high"]].isna().all(axis=None)
    reasons = ["fewer than three", "group did not rate", "group's means are the same", "reference did not"]
    assert all(reason in note for reason, note in zip(reasons, table["note"][1:], strict=True))


def test_against_means_only_the_groups_raters_are_resampled():
    rng = np.random.default_rng(0)
    profiles = planted_profiles(rng, scales=2)
    table = agreement_of(panel("people", profiles), panel("model", profiles, rng, raters=5)).agreement
    assert list(table["resampled"]) == ["group", "group"]
    assert ((table["ci_low"] < table["r"]) & (table["r"] < table["ci_high"])).all()


def test_subgroups_that_disagree_on_one_scale_are_found():
    rng = np.random.default_rng(0)
    ratings = panel("people", planted_profiles(rng, scales=3), rng, raters=20)
    subgroups = pd.DataFrame(
        {
            "group": "people",
            "rater": [f"r{i}" for i in range(20)],
            "subgroup": ["lay"] * 12 + ["musician"] * 8,
        }
    )
    ratings.loc[
        ratings["rater"].isin(subgroups["rater"][12:]) & (ratings["scale"] == "scale0"), "rating"
    ] *= -1
    found = agreement_of(ratings, subgroups=subgroups).subgroup_agreement
    assert found["ci_high"][0] < -0.5 < 0.5 < found["ci_low"][1:].min()
    assert list(found.loc[0, ["subgroup", "n_raters", "n_other_raters"]]) == ["lay", 12, 8]
    many = agreement_of(ratings, subgroups=subgroups.assign(subgroup=list("abcdefghij") * 2))
    assert list(many.subgroup_agreement["n_other_raters"]) == [18] * 30


def test_repeats_and_an_unknown_reference_are_refused():
    ratings = panel("people", np.eye(4))
    with pytest.raises(UserError, match="twice"):
        agreement_of(ratings, ratings)
    with pytest.raises(UserError, match="Did you mean 'people'"):
        agreement_of(ratings, reference="peple")
