"""Compile loops, and run them on every core.

Kernels release the GIL and plain threads run them. Work is cut into pieces whose size does not
depend on the number of threads, so neither does any result.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import ParamSpec, TypeVar, cast

import numba
import numpy as np

Arguments = ParamSpec("Arguments")
Piece = TypeVar("Piece")
Outcome = TypeVar("Outcome")

# Numba checks a signed index for counting from the end, which takes a third of a tight loop.
index = cast(Callable[[object], int], np.uint64)


def kernel(function: Callable[Arguments, Outcome]) -> Callable[Arguments, Outcome]:
    compiled = numba.njit(cache=True, nogil=True, error_model="numpy")(function)
    return cast(Callable[Arguments, Outcome], compiled)


def in_parallel(work: Callable[[Piece], Outcome], pieces: Iterable[Piece]) -> Iterator[Outcome]:
    """Like `map`, on NUMBA_NUM_THREADS threads, holding only a few pieces in memory at a time."""
    threads = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
    pending: deque[Future[Outcome]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for piece in pieces:
            pending.append(pool.submit(work, piece))
            if len(pending) > threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def slices(length: int, size: int) -> list[slice]:
    """Cut a length into pieces. There is always at least one, so that results can be joined."""
    return [slice(start, min(start + size, length)) for start in range(0, max(length, 1), size)]
