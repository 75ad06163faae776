"""Saves an NPZ file in the format of a second path, for `cargo xtask survey`."""

import sys
from pathlib import Path

import h5py
import netCDF4
import numpy as np
import openpyxl
import scipy.io


def convert(source: Path, target: Path) -> None:
    """Write the arrays as each format's usual library does by default."""
    arrays = dict(np.load(source))
    axes = [name for name in "txyz" if name in arrays]
    if target.suffix == ".mat":
        scipy.io.savemat(target, arrays)
    elif target.suffix == ".h5":
        with h5py.File(target, "w") as file:
            file.update(arrays)
    elif target.suffix == ".nc":
        with netCDF4.Dataset(target, "w") as dataset:
            for axis in axes:
                dataset.createDimension(axis, len(arrays[axis]))
            for name, values in arrays.items():
                dataset.createVariable(name, "f8", [name] if name in axes else axes)[:] = values
    else:
        book = openpyxl.Workbook(write_only=True)
        sheet = book.create_sheet()
        for cells in [list(arrays), *np.column_stack(list(arrays.values())).tolist()]:
            sheet.append(cells)
        book.save(target)


if __name__ == "__main__":
    convert(Path(sys.argv[1]), Path(sys.argv[2]))
