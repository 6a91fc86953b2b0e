#!/usr/bin/python3
"""What NumPy writes, the command reads, and the reverse, to the same bits.

Usage: with_numpy.py TILLER
"""

import subprocess
import sys
import tempfile
from pathlib import Path

try:
    import numpy as np
except ImportError:
    print("skipped: NumPy is missing")
    sys.exit(77)


def convert(source: Path, target: Path) -> Path:
    subprocess.run([sys.argv[1], "convert", source, "-o", target], check=True)
    return target


def check(folder: Path, dtype: str, by_columns: bool) -> None:
    parts = np.random.default_rng(1).uniform(0, 100, (2, 5, 3))
    matrix = (parts[0] - 1j * parts[1] if "c" in dtype else parts[0]).astype(dtype)
    native = matrix.astype(matrix.dtype.newbyteorder("="))
    source = folder / "in.npy"
    np.save(source, np.asfortranarray(matrix) if by_columns else matrix)

    copy = np.load(convert(source, folder / "out.npy"))
    table = np.loadtxt(convert(source, folder / "out.csv.gz"), native.dtype, delimiter=",")
    for result in copy, table:
        assert (result.dtype, result.shape) == (native.dtype, native.shape), dtype
        assert result.tobytes() == native.tobytes(), dtype

    np.savetxt(folder / "in.txt", matrix, header="a comment")
    assert (np.load(convert(folder / "in.txt", folder / "out.npy")) == matrix).all(), dtype


def check_large(folder: Path) -> None:
    """Several threads read such a file, in pieces."""
    matrix = np.random.default_rng(2).uniform(size=(1301, 1009))
    np.save(folder / "in.npy", matrix)
    assert (np.load(convert(folder / "in.npy", folder / "out.npy")) == matrix).all()


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        check_large(Path(folder))
        for dtype in "<f4", ">f8", ">c8", "<c16", "i1", ">i4", "<i8", "<u2", ">u8":
            for by_columns in False, True:
                check(Path(folder), dtype, by_columns)


if __name__ == "__main__":
    main()
