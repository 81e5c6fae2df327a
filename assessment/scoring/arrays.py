"""The array types that the scorer passes around, and a way to join large ones."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Ints: TypeAlias = NDArray[np.signedinteger[Any]]
Floats: TypeAlias = NDArray[np.floating[Any]]
Mask: TypeAlias = NDArray[np.bool_]
Bytes: TypeAlias = NDArray[np.uint8]


def joined(pieces: Iterable[Sequence[NDArray[Any]]]) -> list[NDArray[Any]]:
    """Each piece adds to several arrays. They grow in place, so that nothing is held twice."""
    rest = iter(pieces)
    first = next(rest)
    buffers = [bytearray(np.ascontiguousarray(array).data) for array in first]
    for piece in rest:
        for buffer, array, like in zip(buffers, piece, first, strict=True):
            buffer += np.ascontiguousarray(array, like.dtype).data
    return [
        np.frombuffer(buffer, like.dtype).reshape(-1, *like.shape[1:])
        for buffer, like in zip(buffers, first, strict=True)
    ]
