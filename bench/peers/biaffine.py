"""Greedy span decoding in NumPy: candidates are found and ranked in whole-array operations, then taken in a loop."""

import numpy as np


def decode(scores, shape, nested):
    scores = scores.reshape(shape)
    length, _, classes = shape

    def run():
        # One class at a time is several times faster than a reduction over the short last axis.
        best = scores[:, :, 1]
        for label in range(2, classes):
            best = np.maximum(best, scores[:, :, label])
        firsts, lasts = np.divmod(np.flatnonzero(np.triu(best > scores[:, :, 0])), length)
        order = np.argsort(-best[firsts, lasts], kind="stable")
        # For a span that starts or ends at each token: how far its other end may lie.
        latest, earliest = [length] * length, [0] * length
        taken = []
        for first, last in zip(firsts[order].tolist(), lasts[order].tolist()):
            if last > latest[first] or first < earliest[last]:
                continue
            taken.append((first, last))
            if nested:
                latest[first + 1 : last + 1] = [min(token, last) for token in latest[first + 1 : last + 1]]
                earliest[first:last] = [max(token, first) for token in earliest[first:last]]
            else:
                token = last
                while token >= 0 and latest[token] >= first:
                    latest[token] = first - 1
                    token -= 1
        firsts, lasts = np.array(sorted(taken), dtype=int).reshape(-1, 2).T
        cells = scores[firsts, lasts]
        probabilities = 1 / np.exp(cells - best[firsts, lasts, None]).sum(axis=1)
        return firsts, lasts + 1, cells.argmax(axis=1), probabilities

    return run
