"""Cholesky's factorisation, carried over to the matrices that negative site precisions make."""

import numpy as np
from scipy.linalg import blas, lapack, solve_triangular

from gpface.arrays import Array, Floats


class SignedCholesky:
    """B^-1 = W' S W, for a symmetric B that is positive on some rows and negative on the rest.

    With the negative rows last, W is the inverse of the triangular L in B = L S L'.
    Raises LinAlgError if B has no such factor. It works in B's precision, single or double.
    """

    def __init__(self, b: Floats, row_signs: Floats) -> None:
        """`b` is B - S, and is overwritten."""
        self._pivots = b.diagonal().astype(float)
        b.flat[:: len(b) + 1] += row_signs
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
        self.log_abs_determinant = 2 * float(np.log(lower.diagonal(), dtype=float).sum())
        self._pivots = self._pivots[order] - _squares_off_diagonal(lower, axis=1)
        invert = lapack.get_lapack_funcs("trtri", [lower])
        self._w: Floats = invert(lower, lower=True, overwrite_c=True)[0]
        self._times = blas.get_blas_funcs("trmv", [lower])

    def inverse_factor(self) -> Floats:
        return self._w[:, self._unorder]

    def solve(self, right_side: Floats) -> Floats:
        whitened = self.signs * self._times(self._w, right_side[self._order], lower=True)
        return self._times(self._w, whitened, lower=True, trans=1)[self._unorder]

    def inverse_diagonal(self) -> Floats:
        columns, tails = self._w.T, self._w[self._split :].T
        return (np.vecdot(columns, columns) - 2 * np.vecdot(tails, tails))[self._unorder]

    def explained_diagonal(self) -> Floats:
        """1 - diag(B^-1) for a positive B, from terms that are small wherever it is small.

        With `_pivots` = L_ii^2 - 1, that is 1 - W_ii^2, less the rest of W's column.
        """
        return self._pivots / (1 + self._pivots) - _squares_off_diagonal(self._w, axis=0)

    def inverse(self) -> Floats:
        lower = lapack.get_lapack_funcs("lauum", [self._w])(self._w, lower=True)[0]
        full: Floats = lower.T + lower
        full.flat[:: len(full) + 1] /= 2
        if len(tail := self._w[self._split :]):
            full -= 2 * tail.T @ tail
        return full[self._unorder][:, self._unorder]


def _squares_off_diagonal(matrix: Floats, axis: int) -> Floats:
    diagonal = matrix.diagonal().copy()
    np.fill_diagonal(matrix, 0)
    sums: Floats = np.einsum("ij,ij->" + "ji"[axis], matrix, matrix)
    np.fill_diagonal(matrix, diagonal)
    return sums


def _cholesky(matrix: Floats) -> Floats:
    lower, failed = lapack.get_lapack_funcs("potrf", [matrix])(matrix, lower=True, overwrite_a=True)
    if failed:
        raise np.linalg.LinAlgError("the matrix has no factor with these signs")
    return lower
