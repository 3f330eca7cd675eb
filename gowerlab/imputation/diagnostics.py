"""How good a hot deck's matches are, and what they do to the data."""

from typing import Any

import numpy as np
import pandas as pd

from gowerlab.distances.fitting import fit_each
from gowerlab.distances.gower import VARIANTS
from gowerlab.distances.index import build
from gowerlab.distances.kernels import as_donors
from gowerlab.distances.parts import explanation, pair_terms
from gowerlab.distances.sampling import generator
from gowerlab.distances.search import list_nearest
from gowerlab.errors import GowerLabError
from gowerlab.imputation.donors import draw_donors, draw_lots, pool_rows
from gowerlab.imputation.hotdeck import HotDeck
from gowerlab.variables.encoding import numbers
from gowerlab.variables.types import Numeric, Ordinal, Variable

_BY_CHANCE = 0.001


def explain_match(result: HotDeck, recipient: int) -> pd.DataFrame:
    """`explain_pair` for a recipient and its donor, under the rules of a donor search."""
    deck = result.deck
    donors = (
        result.matches["donor"][result.matches["recipient"] == recipient].to_numpy()
        + deck.first_donor
    )
    if not len(donors):
        raise GowerLabError(f"The row at position {recipient} has no donor.")
    _, row, _ = pool_rows(deck.fitted.model, deck.rows, deck.pool_of(recipient))
    model, donor = as_donors(deck.fitted.model, deck.rows, donors)
    terms = pair_terms(model, row, np.zeros(1, int), donor, np.zeros(1, int))
    return explanation(deck.fitted, terms, deck.stacked, recipient, donors[0])


def runners_up(result: HotDeck, recipient: int, count: int = 10) -> pd.DataFrame:
    """A recipient's nearest donors: `donor` and `distance`."""
    deck = result.deck
    pool = deck.pool_of(recipient)
    model, row, donors = pool_rows(deck.fitted.model, deck.rows, pool)
    distances, places = (
        a[0]
        for a in list_nearest(
            model, row, build(model, donors, queries=1), min(count, len(pool.donors))
        )
    )
    distances = np.minimum(distances, 1) if model.screening else distances
    return pd.DataFrame({"donor": pool.donors[places] - deck.first_donor, "distance": distances})[
        places >= 0
    ]


def choices_by_variant(result: HotDeck, recipient: int) -> pd.DataFrame:
    """Whom each of the ten variants would choose, with no cap: `donor`, `distance` and `ties`."""
    deck = result.deck
    pool, lots = deck.pool_of(recipient), draw_lots(len(deck.stacked), generator(result.seed, 5))
    rows = {}
    for label, fitted in fit_each(deck.stacked, deck.fitted.variables, VARIANTS)[0].items():
        match = draw_donors(fitted.model, fitted.rows, pool, lots)
        if match.donor[0] >= 0:
            rows[label] = match.donor[0] - deck.first_donor, match.distance[0], match.ties[0]
    return pd.DataFrame.from_dict(rows, "index", columns=["donor", "distance", "ties"])


def agreement(result: HotDeck) -> pd.DataFrame:
    """By variable: how often recipient and donor are `equal`, their mean `distance` on it, and
    that mean for donors dealt at `random` from those that gave."""
    deck = result.deck
    recipients, donors = (
        result.matches["recipient"].to_numpy(),
        result.matches["donor"].to_numpy() + deck.first_donor,
    )
    model, givers = as_donors(deck.fitted.model, deck.rows, donors)
    matched, random = (
        pd.DataFrame(pair_terms(model, deck.rows, recipients, givers, order).by_variable)
        for order in (np.arange(len(donors)), generator(result.seed, 7).permutation(len(donors)))
    )
    own, theirs = deck.rows.values[:, recipients].T, deck.rows.values[:, donors].T
    equal = pd.DataFrame(own == theirs, dtype=float).mask(np.isnan(own))
    columns = {"equal": equal.mean(), "distance": matched.mean(), "random": random.mean()}
    return pd.DataFrame(columns).set_axis(list(deck.fitted.variables))


def donor_uses(result: HotDeck) -> pd.Series:
    """By number of uses, how many donors gave that often."""
    return result.matches["donor"].value_counts().value_counts().sort_index()


def tie_counts(result: HotDeck) -> pd.Series:
    """By number of donors at the chosen one's distance, how many recipients had that many."""
    bands = pd.cut(
        result.matches["ties"], [0, 1, 2, 5, 20, np.inf], labels=["1", "2", "3–5", "6–20", "more"]
    )
    return bands.value_counts(sort=False)


def unlike_donors(result: HotDeck, variables: dict[Any, Variable]) -> list[dict[str, Any]]:
    """Filled recipients with values that no donor has, in numbers too large for chance.

    Each finding has the `variable`, its `side` ("above", "below" or "label"), the `bound` (the
    donors' highest or lowest value, or the labels), and the recipients' `rows`. Largest first.
    """
    deck = result.deck
    recipients = result.matches["recipient"].to_numpy()
    found = []
    for lacks, has in zip(deck.lacks, deck.has, strict=True):
        own, donors = recipients[lacks[recipients]], np.flatnonzero(has)
        for name, variable in variables.items():
            if name in deck.stacked and len(own):
                found += [
                    {"variable": name, **finding}
                    for finding in _outside(deck.stacked[name], variable, own, donors)
                ]
    largest = {(f["variable"], f["side"]): f for f in sorted(found, key=lambda f: len(f["rows"]))}
    return sorted(largest.values(), key=lambda f: -len(f["rows"]))


def _outside(
    column: pd.Series, variable: Variable, recipients: np.ndarray, donors: np.ndarray
) -> list[dict[str, Any]]:
    known = column.notna().to_numpy()
    recipients, donors = recipients[known[recipients]], donors[known[donors]]
    if not len(recipients) or not len(donors):
        return []
    # If gaps fell at random, m given rows would all be recipients with the chance share ** m.
    least = np.log(_BY_CHANCE) / np.log(len(recipients) / (len(recipients) + len(donors)))
    if isinstance(variable, Numeric):
        values = numbers(column)
        found = []
        for side, sign in ("above", 1), ("below", -1):
            edge = donors[(sign * values[donors]).argmax()]
            rows = recipients[sign * values[recipients] > sign * values[edge]]
            found.append({"side": side, "bound": column.iloc[edge], "rows": rows})
        return [finding for finding in found if len(finding["rows"]) >= least]
    unseen = recipients[~column.iloc[recipients].isin(column.iloc[donors].unique()).to_numpy()]
    counts = column.iloc[unseen].value_counts()
    labels = counts.index[counts >= least].tolist()
    return (
        [
            {
                "side": "label",
                "bound": labels,
                "rows": unseen[column.iloc[unseen].isin(labels).to_numpy()],
            }
        ]
        if labels
        else []
    )


def distributions(
    result: HotDeck, target: Any, variable: Variable, weights: np.ndarray, most: int = 30
) -> pd.DataFrame:
    """Weighted shares of the `observed`, `imputed` and `completed` values, by bin or label."""
    column, imputed = result.table[target], result.imputed[target].to_numpy()
    known = column.notna().to_numpy()
    if isinstance(variable, Numeric) and column.iloc[:5000].nunique() > most:
        values = numbers(column)
        # The end bins take the far tails, which would otherwise squeeze the rest into one bar.
        ends = np.quantile(values[known], [0.005, 0.995])
        edges = np.histogram_bin_edges(ends if np.ptp(ends) else values[known], most)
        middles = (edges[:-1] + edges[1:]) / 2
        middles = pd.to_datetime(middles, unit="s") if column.dtype.kind == "M" else middles
        column = pd.Series(
            np.asarray(middles)[np.clip(np.searchsorted(edges, values, "right") - 1, 0, most - 1)]
        )
    parts = {"observed": known & ~imputed, "imputed": imputed, "completed": known}
    totals = (
        pd.DataFrame({name: weights * mask for name, mask in parts.items()})[known]
        .groupby(pd.Index(column)[known], sort=False)
        .sum()
    )
    shares = totals / totals.sum()
    if isinstance(variable, Ordinal):
        return shares.reindex([level for level in variable.levels if level in shares.index])
    return (
        shares.sort_index() if isinstance(variable, Numeric) else shares.nlargest(most, "completed")
    )


def group_means(
    result: HotDeck, target: Any, variable: Variable, by: Any, weights: np.ndarray
) -> tuple[pd.DataFrame, Any]:
    """Weighted means `observed`, `imputed` and `completed`, in all rows and by a column's labels.

    For a categorical target they are shares of its commonest label, which is returned too.
    """
    column, imputed = result.table[target], result.imputed[target].to_numpy()
    known = column.notna().to_numpy()
    label = None if isinstance(variable, Numeric) or not known.any() else column.mode().iloc[0]
    values = (
        np.nan_to_num(numbers(column))
        if isinstance(variable, Numeric)
        else column.isin([label]).to_numpy()
    )
    parts = pd.DataFrame({"observed": known & ~imputed, "imputed": imputed, "completed": known})
    weighted, means = parts.mul(weights, axis=0), []
    for groups in [np.full(len(column), "All rows")] + (
        [] if by is None else [pd.Index(result.table[by])]
    ):
        table = weighted.mul(values, axis=0).groupby(groups).sum() / weighted.groupby(groups).sum()
        means.append(table.assign(filled=parts["imputed"].groupby(groups).sum()))
    return pd.concat(means), label
