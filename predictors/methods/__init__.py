"""One module per baseline. A module's name, with `-` for `_`, is the name that users type.

Importing one must be cheap, so torch is imported inside `predict`.
"""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass, fields
from importlib import import_module

from assessment.scoring.errors import InputError
from predictors.core.task import Prediction, Task


@dataclass(frozen=True)
class Predictor:
    """What a baseline's module defines. It may leave out what has a default."""

    LABEL: str
    DESCRIPTION: str
    predict: Callable[[Task], Prediction]
    missing: Callable[[], str] = lambda: ""  # says what to install first, if anything
    NEEDS: tuple[str, ...] = ("targets", "train_sequences", "train_terms")  # roles of files
    PROFILES: tuple[str, ...] = ()  # that users may choose
    DOWNLOADS: bool = False  # a model, so it needs the internet once
    SLOW: bool = True  # so it runs on the training queue
    # Roughly, on one core: for each 1,000 training proteins, and for each 1,000 targets.
    SECONDS: tuple[float, float] = (0, 0.1)


def names() -> list[str]:
    return [module.name.replace("_", "-") for module in pkgutil.iter_modules(__path__)]


def find(name: str) -> Predictor:
    if name not in names():
        raise InputError(f"There is no baseline {name!r}. Use {', '.join(names())}.")
    defined = vars(import_module(f"{__name__}.{name.replace('-', '_')}"))
    return Predictor(**{f.name: defined[f.name] for f in fields(Predictor) if f.name in defined})
