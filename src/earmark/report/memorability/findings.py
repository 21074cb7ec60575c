"""The findings of a memorability analysis, in sentences."""

from collections.abc import Iterator

import pandas as pd

from earmark.report.memorability.results import SET_NAMES, Results


def _listed(table: pd.DataFrame, column: str) -> str:
    return ", ".join(
        f"{sound} ({value:.2f})" for sound, value in zip(table["sound"], table[column], strict=True)
    )


def _ends(table: pd.DataFrame, column: str) -> str:
    """`table` is sorted from the highest down."""
    count = min(3, len(table) // 2)
    if not count:
        return _listed(table, column)
    return f"highest {_listed(table.head(count), column)}; lowest {_listed(table[::-1].head(count), column)}"


def _scores(results: Results) -> Iterator[str]:
    scores, players = results["scores"], results["players"]
    if len(scores):
        whose = "Synthetic memorability" if "scores" in results.summary["simulated"] else "Memorability"
        yield (
            f"{whose} of {len(scores):,} sounds, from a median of {scores['trials'].median():g} repeats "
            f"each, has a median of {scores['memorability'].median():.2f}: {_ends(scores, 'memorability')}."
        )
    elif len(players):
        yield f"None of the {len(players):,} games gave a score; players.csv says why."


def _models(results: Results) -> Iterator[str]:
    if (models := results["models"]).empty:
        return
    full = models.iloc[0]
    verdict = "predicts memorability" if full["skill"] else "shows no skill at predicting memorability"
    yield (
        f"From {full['rests_on']}, a model {verdict} out of sample: Spearman {full['spearman']:.2f} (95% "
        f"interval {full['ci_low']:.2f} to {full['ci_high']:.2f}), and AUC {full['extremes_auc']:.2f} "
        f"between the extreme deciles. Shuffled scores give {full['shuffled_spearman']:.2f} and "
        f"{full['shuffled_auc']:.2f}."
    )
    if pd.notna(full["hit_rate_auc"]):
        yield (
            f"For hit rate, it reaches Spearman {full['hit_rate_spearman']:.2f} and AUC "
            f"{full['hit_rate_auc']:.2f}."
        )
    if parts := [
        f"{SET_NAMES[row['features']]} {row['spearman']:.2f}{'' if row['skill'] else ' (no skill)'}"
        for row in models[models["blocks"] != full["blocks"]].to_dict("records")
    ]:
        yield f"Spearman with fewer features: {'; '.join(parts)}."
    yield (
        f"Sorting sounds into the top tenth, the bottom tenth and the rest has a balanced accuracy of "
        f"{full['balanced_accuracy']:.2f}, where guessing gives 0.33."
    )
    worst = results["misses"].iloc[0]
    yield (
        f"The worst miss is {worst['sound']}: {worst['memorability']:.2f} measured, "
        f"{worst['predicted']:.2f} predicted."
    )


def _context(results: Results) -> Iterator[str]:
    for row in results["reliability"].head(1).to_dict("records"):
        measure = row["measure"].replace("_", " ")
        start = f"Random halves of the data agree on {measure} at Spearman {row['split_half']:.2f}"
        if pd.isna(row["ceiling"]):
            yield f"{start}: these scores are noise. Collect more games."
        else:
            yield (
                f"{start}. That is a reliability of {row['reliability']:.2f}, and a ceiling of about "
                f"{row['ceiling']:.2f} on predicting it."
            )
    if len(information := results["information"]):
        told = information[information["q"] <= 0.05]
        best = ", ".join(
            f"'{name}' ({bits:.2f} bits)" for name, bits in told[["feature", "bits"]].head(3).to_numpy()
        )
        count = (
            f"{len(told)} of {len(information)} features carry more information than under shuffled scores"
        )
        yield f"{count}, led by {best}." if best else f"{count}."


def _ranking(results: Results) -> Iterator[str]:
    if (ranking := results["ranking"]).empty:
        return
    ranked = ranking.dropna(subset="rank")
    yield (
        f"The ranking of {len(ranked):,} unscored sounds rests on {ranking['rests_on'].iloc[0]}: "
        f"{_ends(ranked, results.ranked_by)}."
    )
    if results.ranked_by == "salience":
        yield (
            "Salience says what draws attention, not what is remembered. For that, add descriptions or "
            "tags, or run a memory game."
        )
    else:
        yield (
            "These are predictions, with 95% intervals about "
            f"{(ranked['high'] - ranked['low']).median():.2f} wide; "
            f"{int(ranked['unlike_training'].sum()):,} of the sounds are flagged as unlike the training set."
        )


def _edits(results: Results) -> Iterator[str]:
    if (edits := results["edits"]).empty:
        return
    for aim in ("raise", "lower"):
        if (found := edits[edits["suggested"] == aim]).empty:
            yield f"The model is not sure enough that any edit would {aim} a score."
            continue
        best = found.iloc[found["change"].abs().argmax()]
        yield (
            f"Edits are predicted to {aim} the score of {len(found)} of {edits['sound'].nunique()} sounds "
            f"tried, most of all '{best['edit']}' on {best['sound']} ({best['change']:+.2f}). No listener "
            "has tested this."
        )


def _labels(results: Results) -> Iterator[str]:
    for source, table in results["ambiguity"].dropna(subset="ambiguity").groupby("source"):
        vaguest = table.iloc[table["ambiguity"].argmax()]
        yield (
            f"The {source} of {len(table):,} sounds have a mean ambiguity of "
            f"{table['ambiguity'].mean():.2f}, where 0 is full agreement; the most ambiguous is "
            f"{vaguest['sound']} ({vaguest['ambiguity']:.2f})."
        )


def findings(results: Results) -> list[str]:
    models = list(_models(results))
    parts = [
        _scores(results),
        models[:1],
        _ranking(results),
        _edits(results),
        models[1:],
        _context(results),
        _labels(results),
    ]
    return [sentence for part in parts for sentence in part] or ["There is nothing to score or rank yet."]
