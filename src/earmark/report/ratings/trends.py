"""Series of groups that differ only in temperature, or only in date."""

import pandas as pd

from earmark.report.ratings.results import Results

_DATE = r"(\d{4}-\d{2}-\d{2})"


def trends(results: Results, along: str) -> dict[str, pd.DataFrame]:
    """Each series's name and its groups' summaries, sorted by `along`: "temperature" or "date".

    A group's date is the last YYYY-MM-DD in its name, or else in its model's name.
    """
    groups = results.groups.reindex(results.order)
    names = groups.index.to_series()
    model = groups["model"].astype("str").fillna(names)
    day = (model + " " + names).str.extract(f".*{_DATE}")[0]
    groups = groups.assign(
        date=pd.to_datetime(day, errors="coerce", format="%Y-%m-%d"),
        temperature=groups["temperature"].astype(float),
    )
    traits = pd.DataFrame(
        {
            "model": model.str.replace(rf"[\s,@_-]*{_DATE}", "", regex=True),
            "style": groups["style"],
            "temperature": groups["temperature"].map("temperature {:g}".format, na_action="ignore"),
            "date": day,
        }
    ).drop(columns=along)[groups[along].notna()]
    telling = [trait for trait in traits if trait == "model" or traits[trait].nunique(dropna=False) > 1]
    series = [
        ", ".join(row.dropna()) + (" (synthetic)" if groups["synthetic"][str(group)] else "")
        for group, row in traits[telling].iterrows()
    ]
    table = pd.DataFrame({"series": series, "x": groups[along].dropna()})
    table = table.join(results["ranking"].set_index("group")[["mean_r", "ci_low", "ci_high"]])
    table = table.join(results["irc_summary"].set_index("group").filter(regex="median_irc|quartile"))
    table = table.dropna(subset=["mean_r", "median_irc"], how="all")
    return {
        str(name): rows.sort_values("x", kind="stable")
        for name, rows in table.groupby("series", sort=False)
        if rows["x"].nunique() > 1
    }
