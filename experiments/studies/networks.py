"""Who sees whom in a live group."""

from __future__ import annotations

import random

from experiments.studies.definition.designs import Network

Edge = tuple[int, int]
SWAPS_AN_EDGE = 20


def edges_of(network: Network, size: int, seed: int) -> list[Edge]:
    """The pairs of seats, numbered from 1, that see each other."""
    seats = range(1, size + 1)
    if network.shape == "edges":
        edges = {_edge(*pair) for pair in network.pairs}
    elif network.shape == "complete":
        edges = {(one, other) for one in seats for other in seats if one < other}
    elif network.shape == "star":
        edges = {(1, seat) for seat in seats[1:]}
    elif network.shape == "ring":
        edges = _lattice(size, network.degree)
    else:
        edges = _random_regular(size, network.degree, random.Random(seed))
    return sorted(edges)


def is_connected(edges: set[Edge] | list[Edge], size: int) -> bool:
    reached = {1}
    while added := {seat for edge in edges if reached & {*edge} for seat in edge} - reached:
        reached |= added
    return len(reached) == size


def _edge(one: int, other: int) -> Edge:
    return min(one, other), max(one, other)


def _lattice(size: int, degree: int) -> set[Edge]:
    """Each joined to the nearest on both sides, and for an odd degree to the one opposite."""
    distances = [*range(1, degree // 2 + 1), *([size // 2] if degree % 2 else [])]
    return {_edge(i + 1, (i + d) % size + 1) for i in range(size) for d in distances}


def _random_regular(size: int, degree: int, chance: random.Random) -> set[Edge]:
    """Swap the ends of random pairs of edges, which keeps every degree, until well mixed."""
    edges = sorted(_lattice(size, degree))
    present = set(edges)
    while True:
        for _ in range(min(SWAPS_AN_EDGE * len(edges), 10_000)):
            i, j = chance.randrange(len(edges)), chance.randrange(len(edges))
            (a, b), (c, d) = edges[i], edges[j][:: chance.choice((1, -1))]
            swapped = {_edge(a, c), _edge(b, d)}
            if len({a, b, c, d}) == 4 and not swapped & present:
                present ^= {edges[i], edges[j], *swapped}
                edges[i], edges[j] = sorted(swapped)
        if is_connected(present, size):
            return present
