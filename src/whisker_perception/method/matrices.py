"""Covariance matrices as points of a flat space, in which they can be averaged and interpolated."""

from collections.abc import Callable

import numpy as np

from neuromast_core.arrays import Floats
from whisker_perception.method.spectra import Complex

SQUARINGS = 5  # good to 1 part in 10⁴ for logarithms up to ±6


def flattened(hermitian: Complex) -> Floats:
    """[..., n, n] as n² real numbers, such that a dot product is the trace of a matrix product."""
    return (hermitian.real + hermitian.imag).reshape(*hermitian.shape[:-2], -1)


def unflattened(flat: Floats) -> Complex:
    square = flat.reshape(*flat.shape[:-1], *[round(flat.shape[-1] ** 0.5)] * 2)
    transposed = square.swapaxes(-1, -2)
    hermitian: Complex = square * (0.5 + 0.5j) + transposed * (0.5 - 0.5j)
    return hermitian


def logarithm(matrices: Complex, reference: Complex) -> Floats:
    """In the tangent space at `reference`."""
    whitening = _applied(reference, lambda value: value**-0.5)
    return flattened(_applied(whitening @ matrices @ whitening, np.log))


def exponential(flat: Floats, reference: Complex) -> Complex:
    """The inverse of `logarithm`, in single precision. The result is always positive definite."""
    # Scaling and squaring, which for thousands of small matrices is much quicker than `eigh`.
    small = unflattened(flat.astype(np.float32) / 2**SQUARINGS)
    square, identity = small @ small, np.eye(reference.shape[-1], dtype=np.complex64)
    power = identity + small + square @ (identity / 2 + small * (1 / 6) + square * (1 / 24))
    for _ in range(SQUARINGS - 1):
        power = power @ power
    root = _applied(reference, np.sqrt).astype(np.complex64) @ power
    matrices: Complex = root @ root.conj().swapaxes(-1, -2)
    return matrices


def log_determinant(flat: Floats, reference: Complex) -> Floats:
    """Of their `exponential`."""
    trace = flat[..., :: reference.shape[-1] + 1].sum(axis=-1)
    logarithm: Floats = trace + np.linalg.slogdet(reference)[1]
    return logarithm


def _applied(hermitian: Complex, function: Callable[[Floats], Floats]) -> Complex:
    values, vectors = np.linalg.eigh(hermitian)
    result: Complex = (vectors * function(values)[..., None, :]) @ vectors.conj().swapaxes(-1, -2)
    return result
