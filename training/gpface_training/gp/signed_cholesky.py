"""Cholesky's factorisation, carried over to the matrices that negative site precisions make."""

import numpy as np
from scipy.linalg import blas, lapack, solve_triangular

from gpface.arrays import Array, Floats


class SignedCholesky:
    """B^-1 = W' S W, for a symmetric B that is positive on some rows and negative on the rest.

    With the negative rows last, W is the inverse of the triangular L in B = L S L'.
    Raises LinAlgError if B has no such factor.
    """

    def __init__(self, b: Floats, row_signs: Floats) -> None:
        """Overwrites `b`."""
        self._split = split = int((row_signs > 0).sum())
        self._order = order = np.argsort(row_signs < 0, kind="stable")
        self._unorder: Array | slice = slice(None)
        self.signs = row_signs[order]
        if split == len(b):
            # The transpose is the same matrix in the order that LAPACK overwrites in place.
            lower = _cholesky(b.T)
        else:
            self._unorder, b = np.argsort(order), b[np.ix_(order, order)]
            head = _cholesky(b[:split, :split])
            below = solve_triangular(head, b[:split, split:], lower=True, check_finite=False).T
            corner = _cholesky(below @ below.T - b[split:, split:])
            lower = np.block([[head, np.zeros_like(below.T)], [below, corner]])
        self.log_abs_determinant = 2 * float(np.log(lower.diagonal()).sum())
        self._w: Floats = lapack.dtrtri(lower, lower=True, overwrite_c=True)[0]

    def inverse_factor(self) -> Floats:
        return self._w[:, self._unorder]

    def solve(self, right_side: Floats) -> Floats:
        whitened = self.signs * blas.dtrmv(self._w, right_side[self._order], lower=True)
        return blas.dtrmv(self._w, whitened, lower=True, trans=1)[self._unorder]

    def inverse_diagonal(self) -> Floats:
        columns, tails = self._w.T, self._w[self._split :].T
        return (np.vecdot(columns, columns) - 2 * np.vecdot(tails, tails))[self._unorder]

    def inverse(self) -> Floats:
        lower = lapack.dlauum(self._w, lower=True)[0]
        full: Floats = lower.T + lower
        full.flat[:: len(full) + 1] /= 2
        if len(tail := self._w[self._split :]):
            full -= 2 * tail.T @ tail
        return full[self._unorder][:, self._unorder]


def _cholesky(matrix: Floats) -> Floats:
    lower, failed = lapack.dpotrf(matrix, lower=True, overwrite_a=True)
    if failed:
        raise np.linalg.LinAlgError("the matrix has no factor with these signs")
    return lower
