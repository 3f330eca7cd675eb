"""The cheapest way to give each recipient one of its candidates, when those have capacities."""

import heapq
from functools import partial
from typing import NamedTuple

import numpy as np

from gowerlab.parallel import kernel


class Edges(NamedTuple):
    """Recipient i's candidates are group[start[i]:stop[i]], at those costs."""

    start: np.ndarray
    stop: np.ndarray
    group: np.ndarray
    cost: np.ndarray


@partial(kernel, _nrt=True)
def assign(edges: Edges, capacity: np.ndarray, order: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each recipient's edge in an assignment of least total cost, and each group's price.

    Successive shortest paths: recipients join in `order`, each along the cheapest chain of moves
    that ends at a group with room. The prices keep every step's cost non-negative, so that
    Dijkstra's search finds that chain. Every recipient needs an edge to a group that never fills.
    """
    n, groups = len(edges.start), len(capacity)
    room, price = capacity.copy(), np.zeros(groups)
    chosen = np.full(n, -1)
    # Each group's recipients, as a doubly linked list.
    head, after, before = np.full(groups, -1), np.full(n, -1), np.full(n, -1)
    reach, reached_in, settled_in = np.zeros(groups), np.full(groups, -1), np.full(groups, -1)
    by_edge, by_recipient, settled = np.empty((3, groups), np.int64)
    for newcomer in order:
        heap = [(0.0, 0)]
        heap.pop()
        count, mover, group = 0, newcomer, -1
        while True:
            while mover >= 0:
                base = 0.0 if group < 0 else reach[group] - edges.cost[chosen[mover]] - price[group]
                for edge in range(edges.start[mover], edges.stop[mover]):
                    other = edges.group[edge]
                    cost = base + edges.cost[edge] + price[other]
                    if settled_in[other] != newcomer and (
                        reached_in[other] != newcomer or cost < reach[other]
                    ):
                        reach[other], reached_in[other] = cost, newcomer
                        by_edge[other], by_recipient[other] = edge, mover
                        # In a tie, a group with room comes first and ends the search.
                        heapq.heappush(heap, (cost, other - groups if room[other] else other))
                mover = -1 if group < 0 else after[mover]
            group = heapq.heappop(heap)[1] % groups
            if settled_in[group] == newcomer:
                continue
            if room[group]:
                break
            settled_in[group], settled[count] = newcomer, group
            count += 1
            mover = head[group]
        for full in settled[:count]:
            price[full] += reach[group] - reach[full]
        room[group] -= 1
        while group >= 0:
            mover = by_recipient[group]
            left = -1 if mover == newcomer else edges.group[chosen[mover]]
            if left >= 0:
                if before[mover] < 0:
                    head[left] = after[mover]
                else:
                    after[before[mover]] = after[mover]
                if after[mover] >= 0:
                    before[after[mover]] = before[mover]
            before[mover], after[mover] = -1, head[group]
            if head[group] >= 0:
                before[head[group]] = mover
            head[group], chosen[mover] = mover, by_edge[group]
            group = left
    return chosen, price
