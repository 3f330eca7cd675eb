"""Which regression predicts better."""

import pandas as pd

from gowerlab.errors import counted, quote
from gowerlab.findings.words import amount
from gowerlab.regression.validation import Validation


def held_out(validation: Validation) -> list[str]:
    summary = validation.summary.sort_values("rmse")
    best, rest = summary.iloc[0], summary.iloc[1:]
    errors = (
        "Held-out root mean squared error:"
        f" {', '.join(f'{amount(e)} for {quote(n)}' for n, e in summary['rmse'].iloc[:3].items())}."
    )
    if best["r2"] <= 0:
        headline = f"No model predicts {quote(validation.observed.name)} better than its mean does."
    elif len(rest) and rest["behind"].iloc[0] <= rest["margin"].iloc[0]:
        headline = (
            f"{quote(best.name)} and {quote(rest.index[0])} predict new rows about equally well."
        )
    else:
        headline = f"{quote(best.name)} predicts new rows best."
    said = [headline, errors]
    if best["r2"] > 0:
        said.append(
            f"The lowest explains {best['r2']:.0%} of the target's variance in rows that it has not"
            " seen."
        )
    if validation.without_target:
        said.append(
            f"The target is missing in {counted(validation.without_target, 'row')}; see"
            " Predictions."
        )
    return said


def simulation(summary: pd.DataFrame) -> list[str]:
    based, linear = summary.iloc[0::2].reset_index(), summary.iloc[1::2].reset_index()
    gap, margin = linear["rmse"] - based["rmse"], 1.96 * based["rmse_gap_se"]
    return [
        (
            f"On new rows, distance-based regression is clearly better in {(gap > margin).sum()} of"
            f" the {len(gap)} settings, and the linear model in {(gap < -margin).sum()}."
        ),
        (
            "By the paper's adjusted R², which looks only at the training rows, it leads in"
            f" {(based['adj_r2'] > linear['adj_r2']).sum()}."
        ),
        (
            f"Its test rejects in {based['power'].mean():.0%} of the samples, and the linear"
            f" model's in {linear['power'].mean():.0%}."
        ),
    ]
