"""Attention in float64, straight from its definition. Arrays are [batch, head, token, channel]."""

import numpy as np


@np.errstate(all="ignore")
def attention(q, k, v, scale, seen=True, bias=0.0):
    """Returns the output and the log of each sum. `seen` says which keys each query takes."""
    q, k, v = (np.asarray(a).astype(np.float64) for a in (q, k, v))
    k, v = (a.repeat(q.shape[1] // k.shape[1], 1) for a in (k, v))
    scores = np.where(seen, scale * q @ k.swapaxes(2, 3) + bias, -np.inf)
    most = np.nan_to_num(scores.max(-1, keepdims=True, initial=-np.inf), neginf=0)
    weights = np.exp(scores - most)
    total = weights.sum(-1, keepdims=True)
    return weights @ v / np.where(total > 0, total, 1), most + np.log(total)


def error(got, exact):
    return np.linalg.norm(np.asarray(got).astype(np.float64) - exact) / max(
        np.linalg.norm(exact), 1e-30
    )
