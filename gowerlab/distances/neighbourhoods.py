"""How many of a row's nearest neighbours two distances have in common."""

from collections.abc import Sequence

import numpy as np

from gowerlab.distances.groups import collapse
from gowerlab.distances.kernels import LOOKUP, TIE, Model, Rows, least_of, take
from gowerlab.distances.matrices import block_rows, fill_block
from gowerlab.distances.shortlists import Shortlists, shortlists
from gowerlab.parallel import Progress, each_of, kernel, over_rows, part_of

_STRETCH, _SPARE_PLACES, _PROBES = 64, 4, 16


class _Search:
    """One distance's search for each row's k nearest among all rows."""

    def __init__(self, model: Model, rows: Rows, k: int) -> None:
        self.model, self.rows, self.k, self.n = (
            model._replace(undefined=np.inf),
            rows,
            k,
            len(rows.limit),
        )
        self.lists: Shortlists | None = None
        # Looking up scores is slow, and rows of labels alone repeat, so each is measured only once.
        self.groups = collapse(rows.values[:, : self.n]) if LOOKUP in model.rule else None
        self.distinct = take(rows, self.groups.first) if self.groups else rows

    def make_shortlists(self) -> None:
        """Makes none if a few rows show that ties would overflow most of the lists."""
        room, probes = self.k + _SPARE_PLACES, np.arange(0, self.n, -(-self.n // _PROBES))
        asking = self._scanned(probes, np.empty(len(probes) * self.n))[0]
        if np.median(np.bincount(asking)) < room:
            self.lists = shortlists(self.model, self.rows, self.k, room)

    @property
    def unlisted(self) -> int:
        """How many rows must be scanned."""
        return self.n if self.lists is None else int((~self.lists.whole).sum())

    def nearest(self, some: np.ndarray, block: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The sorted flat places of these rows' nearest among all rows, and their shares."""
        n, lists = self.n, self.lists
        if lists is None:
            asking, near, shares = self._scanned(some, block)
            return asking * n + near, shares
        is_whole = lists.whole[some]
        whole, rest = np.flatnonzero(is_whole), np.flatnonzero(~is_whole)
        asking, columns, shares = _listed(lists.distances[some[whole]], self.k)
        places = whole[asking] * n + lists.positions[some[whole[asking]], columns]
        if len(rest):
            asking, near, more = self._scanned(some[rest], block)
            places, shares = np.append(places, rest[asking] * n + near), np.append(shares, more)
        order = np.argsort(places)
        return places[order], shares[order]

    def _scanned(self, some: np.ndarray, block: np.ndarray) -> tuple[np.ndarray, ...]:
        distances = fill_block(self.model, take(self.rows, some), self.distinct, block)
        if self.groups:
            distances = distances.take(self.groups.of_row, axis=1)
        distances[np.arange(len(some)), some] = np.nan
        return _listed(distances, self.k)


def shared_neighbours(
    measures: Sequence[tuple[Model, Rows]], queries: np.ndarray, k: int, progress: Progress = None
) -> np.ndarray:
    """By query row and pair of distances, the share of its k nearest among all rows that both find.

    Rows that tie for the last places share them equally. Undefined distances tie at the very end.
    """
    searches = [_Search(model, rows, k) for model, rows in measures]
    n, count = searches[0].n, len(searches)
    step, shared = block_rows(n), np.empty((len(queries), count, count))
    work = n * len(measures[0][0].rule)
    if len(queries) == n > step:
        report, progress = part_of(progress, 0, 2), part_of(progress, 1, 2)
        each_of(_Search.make_shortlists, searches, n * work / 2, report)
    if all(search.unlisted <= step for search in searches):
        step = n

    def task(start: int, stop: int) -> None:
        block = np.empty(block_rows(n) * n)
        for first in range(start * step, stop * step, step):
            some = queries[first : first + step]
            found = [search.nearest(some, block) for search in searches]
            shared[first : first + step] = _in_common(found, n, len(some)) / k

    over_rows(task, -(-len(queries) // step), step * count * work, progress)
    return shared


def _listed(distances: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    """The row, the column and the share of each entry that is among its row's k least."""
    places, shares = np.empty(distances.size, np.intp), np.empty(distances.size)
    size = _list_nearest(distances, np.empty(k), places, shares)
    return *np.divmod(places[:size], distances.shape[1]), shares[:size].copy()


def _in_common(found: list[tuple[np.ndarray, np.ndarray]], n: int, queries: int) -> np.ndarray:
    places, shares = map(np.concatenate, zip(*found, strict=True))
    starts = np.array([own.searchsorted(n * np.arange(queries + 1)) for own, _ in found])
    starts += np.cumsum([0] + [len(own) for own, _ in found])[:-1, None]
    common = np.zeros((queries, len(found), len(found)))
    _intersect(places, shares, starts, common)
    return common


@kernel
def _list_nearest(
    distances: np.ndarray, best: np.ndarray, places: np.ndarray, shares: np.ndarray
) -> int:
    """List the flat places of each row's len(best) nearest, with their shares; return how many."""
    size, n = 0, distances.shape[1]
    for i in range(len(distances)):
        best.fill(np.inf)
        first = size
        for start in range(0, n, _STRETCH):
            some = distances[i][start : start + _STRETCH]
            if not least_of(some) <= best[-1] + TIE:
                continue
            for j in range(len(some)):
                if some[j] <= best[-1] + TIE:
                    places[size], shares[size] = i * n + start + j, some[j]
                    size += 1
                    rank = len(best) - 1
                    while rank >= 0 and best[rank] > some[j]:
                        best[rank] = max(best[rank - 1], some[j]) if rank else some[j]
                        rank -= 1
        kept, nearer = first, 0
        for at in range(first, size):
            if shares[at] <= best[-1] + TIE:
                places[kept], shares[kept] = places[at], shares[at]
                nearer += shares[at] < best[-1] - TIE
                kept += 1
        size, tied = kept, (len(best) - nearer) / (kept - first - nearer)
        for at in range(first, size):
            shares[at] = 1.0 if shares[at] < best[-1] - TIE else tied
    return size


@kernel
def _intersect(
    places: np.ndarray, shares: np.ndarray, starts: np.ndarray, common: np.ndarray
) -> None:
    for i in range(len(common)):
        for a in range(len(starts)):
            for b in range(a + 1):
                x, y, total = starts[a, i], starts[b, i], 0.0
                while x < starts[a, i + 1] and y < starts[b, i + 1]:
                    total += min(shares[x], shares[y]) if places[x] == places[y] else 0.0
                    x, y = x + (places[x] <= places[y]), y + (places[y] <= places[x])
                common[i, a, b] = common[i, b, a] = total
