"""An ordinary NumPy program. Its oracle is integer arithmetic, which uses no BLAS."""

import multiprocessing
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

generator = np.random.default_rng(1)


def integers(*shape: int) -> Any:
    return generator.integers(-8, 9, shape)


def product_is_right(order: int) -> bool:
    a, b = integers(order, order + 1), integers(order + 1, order + 2)
    return bool(np.array_equal(a.astype(float) @ b.astype(float), a @ b))


def check_products() -> None:
    a, b, x = integers(500, 450), integers(450, 420), integers(450)
    product = a @ b
    for kind in (np.float32, np.float64):
        assert np.array_equal(a.astype(kind) @ b.astype(kind), product)
    for pair in (np.complex64, np.complex128):
        assert np.array_equal((a * 1j).astype(pair) @ b.astype(pair), product * 1j)
    real = a.astype(float)
    assert np.array_equal(real.T @ real, a.T @ a)
    assert np.array_equal(real[:9] @ x.astype(float), a[:9] @ x)
    assert np.dot(real[0], real[1]) == a[0] @ a[1]
    assert product_is_right(5)


def check_solutions() -> None:
    a, x = integers(300, 300), integers(300, 3)
    assert np.allclose(np.linalg.solve(a, a @ x), x)
    values, vectors = np.linalg.eigh(a + a.T)
    assert np.allclose((a + a.T) @ vectors, vectors * values)


def check_threads_and_fork() -> None:
    with ThreadPoolExecutor(4) as threads:
        assert all(threads.map(product_is_right, range(150, 158)))
    with multiprocessing.get_context("fork").Pool(2) as processes:
        assert all(processes.map(product_is_right, (5, 200, 201)))


if __name__ == "__main__":
    check_products()
    check_solutions()
    check_threads_and_fork()
