"""Times the command's readers and writers beside SciPy, pandas and NumPy, on 200 MB files.

Usage: python3 speed.py TILLER. It needs SciPy 1.12 or later and 1 GB of temporary files.
The command's times include its start and, for writing, reading an .npy file.
"""

import importlib
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

TILLER = Path(sys.argv[1]).resolve()
np, pandas, sparse, market = map(
    importlib.import_module, ("numpy", "pandas", "scipy.sparse", "scipy.io")
)


def seconds(job: Callable[[], object]) -> float:
    for old in Path().glob("out.*"):
        old.unlink()
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def convert(*arguments: str) -> None:
    subprocess.run([TILLER, "convert", *arguments], check=True, stdout=subprocess.DEVNULL)


def compare(name: str, arguments: list[str], peer: Callable[[], object], runs: int = 5) -> None:
    pairs = [(seconds(lambda: convert(*arguments)), seconds(peer)) for _ in range(runs)]
    ours, theirs = map(min, zip(*pairs))
    print(f"| {name} | {ours:.3f} s | {theirs:.3f} s | {theirs / ours:.2f} |", flush=True)


def main() -> None:
    a = np.random.default_rng(1).standard_normal((3200, 3200))
    np.save("a.npy", a)
    market.mmwrite("listed.mtx", sparse.coo_matrix(a[:2000]))
    convert("a.npy", "-o", "a.mtx")
    convert("a.npy", "-o", "a.csv")
    corner = ["--rows", "1", "--cols", "1"]
    compare("read `array`, `mmread`", ["a.mtx", *corner], lambda: market.mmread("a.mtx"))
    compare(
        "read `coordinate`, `mmread`", ["listed.mtx", *corner], lambda: market.mmread("listed.mtx")
    )
    compare("read CSV, `read_csv`", ["a.csv", *corner], lambda: pandas.read_csv("a.csv"))
    compare("read `.npy`, `numpy.load`", ["a.npy", *corner], lambda: np.load("a.npy"), 20)
    compare(
        "write `array`, `mmwrite`", ["a.npy", "-o", "out.mtx"], lambda: market.mmwrite("out.mtx", a)
    )
    compare("write CSV, `savetxt`", ["a.npy", "-o", "out.csv"], lambda: np.savetxt("out.csv", a), 2)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main()
