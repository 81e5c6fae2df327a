"""An evaluation's curves, in one file. Each is 2 × thresholds, and is compressed on its own."""

import io
from functools import lru_cache

import numpy as np
from django.core.files.base import ContentFile
from django.db.models.fields.files import FieldFile
from isal import isal_zlib

from assessment.scoring.arrays import Floats
from assessment.storage import store
from assessment.storage.files import readable, versioned

_NUMBER = np.dtype("<f8")
_NUMPY_HEADER_BYTES = 256  # more than NumPy writes for an array of numbers


class CurveFile:
    """Equal curves, as both modes give at coverage 1, are kept once."""

    def __init__(self) -> None:
        self._starts: dict[bytes, int] = {}
        self._size = 0

    def add(self, curve: Floats) -> int:
        """Gives its place in the file."""
        packed = isal_zlib.compress(curve.astype(_NUMBER, copy=False).tobytes(), 1)
        if packed not in self._starts:
            self._starts[packed] = self._size
            self._size += len(packed)
        return self._starts[packed]

    def save(self, field: FieldFile) -> None:
        field.save(versioned("curves.bin"), ContentFile(b"".join(self._starts)), save=False)


@lru_cache(maxsize=1024)  # which spares a bucket most requests
def read_curve(name: str, place: int, thresholds: int) -> Floats:
    size = 2 * thresholds * _NUMBER.itemsize
    if readable(name).endswith(".npy"):  # format 1: one array, in which a place is a row
        content = store().read_range(name, _numpy_header_size(name) + place * size, size)
    else:
        # No curve grows that much when packed, and unpacking stops at its end.
        content = isal_zlib.decompressobj().decompress(
            store().read_range(name, place, 2 * size + 256)
        )
    return np.frombuffer(content, _NUMBER).reshape(2, thresholds)


@lru_cache(maxsize=4096)
def _numpy_header_size(name: str) -> int:
    header = io.BytesIO(store().read_range(name, 0, _NUMPY_HEADER_BYTES))
    np.lib.format.read_magic(header)
    np.lib.format.read_array_header_1_0(header)
    return header.tell()
