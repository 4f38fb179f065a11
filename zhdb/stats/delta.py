"""Distances between texts by how often they use the commonest words."""

import numpy as np

from zhdb.base.arrays import Floats, Ints


def z_scores(counts: Ints, sizes: Ints) -> Floats:
    """A row for each text: how many standard deviations each word's share is from its mean."""
    shares = counts / sizes[:, None]
    varies = shares.max(axis=0) > shares.min(axis=0)
    deviations = np.where(varies, shares.std(axis=0, ddof=1), np.inf)
    scores: Floats = (shares - shares.mean(axis=0)) / deviations
    return scores


def deltas(scores: Floats, measure: str) -> Floats:
    """For each pair of rows, in the order of `np.triu_indices`.

    Burrows (2002) takes the mean absolute difference, and Smith and Aldridge (2011) the cosine.
    """
    if measure == "burrows":
        return np.concatenate([abs(scores[i + 1 :] - row).mean(1) for i, row in enumerate(scores)])
    lengths = np.linalg.norm(scores, axis=1, keepdims=True)
    directions = scores / np.where(lengths > 0, lengths, 1)
    # 1 - cos, in a form that gives 0 for two texts that are both exactly at the mean.
    squares, (a, b) = (directions**2).sum(axis=1), np.triu_indices(len(scores), 1)
    distances: Floats = (squares[a] + squares[b]) / 2 - (directions @ directions.T)[a, b]
    return distances.clip(0, 2)


def principal_components(scores: Floats) -> tuple[Floats, Floats]:
    """Each row's place on the first two, and the share of the variance that each explains."""
    left, sizes, _ = np.linalg.svd(np.pad(scores, ((0, 0), (0, 1))), full_matrices=False)
    places = left[:, :2] * sizes[:2]
    places *= np.where(places[0] > 0, -1, 1)  # the same way round on every machine
    return places, sizes[:2] ** 2 / max(float(sizes @ sizes), 1e-300)
