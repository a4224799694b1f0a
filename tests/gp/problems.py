import numpy as np


def blobs(count=40, features=3, seed=0, flipped=0.0):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(count, features))
    y = np.sign(x[:, 0] + 0.5 * np.sin(2 * x[:, 1]) + 0.3 * rng.normal(size=count))
    y[:2] = -1, 1
    return x, np.where(rng.random(count) < flipped, -y, y)


def plain_kernel(first, second, kernel):
    """Equation 13 without v2, written as it is printed."""
    d = (first[:, None] - second[None]) ** 2
    for column in kernel.discrete:
        d[..., column] = d[..., column] > 0
    return kernel.v0 * np.exp(-0.5 * (d * kernel.inverse_scales).sum(2)) + kernel.v1


def plain_covariance(x, kernel):
    return plain_kernel(x, x, kernel) + kernel.v2 * np.eye(len(x))
