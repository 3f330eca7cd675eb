"""LAPACK and BLAS routines, called so that other threads run meanwhile.

SciPy's Python wrappers hold the GIL, so two folds would take turns. Its Cython ones do not.
A root here is the lower triangle R for which RR' is a given matrix.
"""

import ctypes
from collections.abc import Callable
from functools import cache

import numpy as np
from numba.extending import get_cython_function_address

_PREFIXES = {"f": "s", "d": "d"}


def cholesky(matrix: np.ndarray, shift: float | np.ndarray = 0.0) -> np.ndarray:
    """The root of a symmetric matrix with `shift` added to its diagonal. It copies only once."""
    n, root = len(matrix), _lower(matrix)
    root.flat[:: n + 1] += shift
    _call("potrf", root.dtype, b"U", n, root, n)
    return root


def inverse_from_root(root: np.ndarray) -> np.ndarray:
    """The inverse of RR'. The root must have zeros above its diagonal."""
    n, half = len(root), np.array(root, order="C")
    _call("potri", half.dtype, b"U", n, half, n)
    inverse = half + half.T
    inverse.flat[:: n + 1] /= 2
    return inverse


def whitened(matrix: np.ndarray, root: np.ndarray) -> np.ndarray:
    """The lower triangle of R⁻¹ × a symmetric matrix × R⁻¹', with zeros above it."""
    n, found = len(root), _lower(matrix)
    _call("sygst", found.dtype, 1, b"U", n, found, n, np.ascontiguousarray(root, found.dtype), n)
    return found


def unwhitened(vectors: np.ndarray, root: np.ndarray) -> np.ndarray:
    """R⁻¹' times each column, in the precision of the columns."""
    (n, count), found = vectors.shape, np.array(vectors, order="F")
    root = np.ascontiguousarray(root, found.dtype)
    _call("trtrs", found.dtype, b"U", b"N", b"N", n, count, root, n, found, n)
    return found


def eigh(lower: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`np.linalg.eigh` in the matrix's own precision, where NumPy's always works in double."""
    n, kind = len(lower), lower.dtype
    values, vectors = np.empty(n, kind), np.array(lower, order="F")
    # Beyond the least that is asked, there is room for the routine to work in blocks.
    work, places = np.empty(2 * (n + 64) ** 2, kind), np.empty(5 * n + 3, np.int64)
    _call("syevd", kind, b"V", b"L", n, vectors, n, values, work, len(work), places, len(places))
    return values, vectors


def symmetric_product(matrix: np.ndarray, vector: np.ndarray) -> np.ndarray:
    """`matrix @ vector` in double precision, from only half of a symmetric matrix."""
    n, found = len(vector), np.empty(len(vector))
    matrix, vector = np.ascontiguousarray(matrix, float), np.ascontiguousarray(vector, float)
    _run("blas", "dsymv", b"U", n, 1.0, matrix, n, vector, 1, 0.0, found, 1)
    return found


def _lower(matrix: np.ndarray) -> np.ndarray:
    """`np.tril` without its mask, which is slow to build and holds the GIL."""
    n, matrix = len(matrix), np.ascontiguousarray(matrix)
    found = np.zeros((n, n), matrix.dtype)
    _run("lapack", _PREFIXES[matrix.dtype.char] + "lacpy", b"U", n, n, matrix, n, found, n)
    return found


def _call(name: str, kind: np.dtype, *arguments: np.ndarray | bytes | int) -> None:
    """LAPACK reads a matrix by columns, so to it a lower triangle in rows is an upper one."""
    name, failure = _PREFIXES[kind.char] + name, np.zeros(1, np.intc)
    _run("lapack", name, *arguments, failure)
    if failure[0]:
        raise np.linalg.LinAlgError(f"LAPACK's {name} failed with the code {failure[0]}.")


def _run(library: str, name: str, *arguments: np.ndarray | bytes | float) -> None:
    arrays = [np.array(a, np.intc) if isinstance(a, int) else np.asarray(a) for a in arguments]
    _routine(library, name, len(arrays))(*(array.ctypes.data for array in arrays))


@cache
def _routine(library: str, name: str, arguments: int) -> Callable[..., None]:
    address = get_cython_function_address(f"scipy.linalg.cython_{library}", name)
    return ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * arguments)(address)
