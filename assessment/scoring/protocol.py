"""Named sets of scoring settings, and the metrics that they can rank by."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

from assessment.scoring.errors import InputError
from assessment.scoring.settings import CheckedSettings

Mode = Literal["full", "partial"]
MODES: tuple[Mode, ...] = ("full", "partial")

ALL = "all"  # every knowledge group, or every species
KNOWLEDGE = {"NK": "No Knowledge", "LK": "Limited Knowledge", "PK": "Partial Knowledge"}
DOMAINS = {"eukarya": "Eukaryotes", "prokarya": "Prokaryotes"}

CLASSIC_EVIDENCE = ("EXP", "IDA", "IPI", "IMP", "IGI", "IEP", "TAS", "IC")
WIDE_EVIDENCE = (*CLASSIC_EVIDENCE, "HTP", "HDA", "HMP", "HGI", "HEP")


@dataclass(frozen=True)
class Metric:
    label: str
    lower_is_better: bool = False
    weighted: bool = False
    curve: str | None = None  # the curve whose best threshold gives the value
    has_interval: bool = True


METRICS = {
    "fmax": Metric("Fmax", curve="pr"),
    "wfmax": Metric("Weighted Fmax", weighted=True, curve="weighted_pr"),
    "smin": Metric("Smin", lower_is_better=True, weighted=True, curve="rumi"),
    "nsmin": Metric("Normalised Smin", lower_is_better=True, weighted=True, curve="normal_rumi"),
    "micro_fmax": Metric("Micro Fmax", curve="micro_pr"),
    "micro_wfmax": Metric("Micro weighted Fmax", weighted=True, curve="micro_weighted_pr"),
    "auprc": Metric("AuPRC", has_interval=False),
    "auroc": Metric("Term AUROC"),
}


@dataclass(frozen=True)
class Protocol(CheckedSettings):
    OWNER = "protocol"

    name: str = "cafa3"
    step: float = 0.01
    count_roots: bool = False
    propagation: Literal["max", "fill"] = "max"
    term_cap: int | None = None
    evidence: tuple[str, ...] = CLASSIC_EVIDENCE
    groups: tuple[str, ...] = ("NK", "LK")
    rank_by: str = "fmax"
    rank_overall: bool | Literal["groups"] = False  # the mean over aspects, or over groups too
    auprc_rule: Literal["average_precision", "trapezoid"] = "average_precision"
    min_positives: int = 10  # proteins that a term needs for its AUROC
    min_species_proteins: int = 15
    min_partial_coverage: float = 0.25

    def rules(self) -> dict[str, bool]:
        return {
            "step must divide 1 evenly and be at least 0.0001": (
                0.0001 <= self.step <= 1 and abs(self.threshold_count * self.step - 1) < 1e-9
            ),
            "evidence must list codes such as IDA": all(map(str.isalpha, self.evidence or [""])),
            "groups must name at least one group": bool(self.groups),
            f"rank_by must be one of {', '.join(METRICS)}": self.rank_by in METRICS,
            "min_partial_coverage must lie between 0 and 1": self.min_partial_coverage <= 1,
        }

    @property
    def threshold_count(self) -> int:
        return round(1 / self.step)

    @property
    def label(self) -> str:
        """The name, marked as modified if the settings differ from the named protocol's."""
        return self.name if PROTOCOLS.get(self.name) == self else f"{self.name} (modified)"

    @property
    def summary(self) -> str:
        """The settings that most often explain why another tool gives another score."""
        cap = f"at most {self.term_cap:,} terms per protein and aspect" if self.term_cap else ""
        return (
            f"Protocol {self.label}: roots {'count' if self.count_roots else 'left out'}, "
            f"propagation by {self.propagation}, {cap or 'no cap on terms'}, "
            f"thresholds in steps of {self.step:g}."
        )

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"evidence": list(self.evidence), "groups": list(self.groups)}

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=2) + "\n"

    def changed(self, settings: Mapping[str, Any]) -> "Protocol":
        """Another protocol's name, or a name alone, brings that protocol's settings."""
        named = PROTOCOLS.get(str(settings.get("name")).lower())
        if named and (named.name != self.name or len(settings) == 1):
            return CheckedSettings.changed(named, {**settings, "name": named.name})
        return super().changed(settings)

    def _normalised(self, name: str, value: Any) -> Any:
        if name not in ("evidence", "groups"):
            return value
        spell = str.upper if name == "evidence" else knowledge_group
        items = value if isinstance(value, list | tuple) else str(value).split(",")
        return tuple(dict.fromkeys(spell(str(item).strip()) for item in items))


def knowledge_group(spelling: str) -> str:
    """`NK`, `LK`, `PK`, a pool such as `NK+LK`, or `all`. A space stands for `+`, as in a URL."""
    parts = set(spelling.upper().replace("+", " ").split())
    if parts == {ALL.upper()}:
        return ALL
    if not parts or not parts <= KNOWLEDGE.keys():
        raise InputError(
            f"{spelling!r} is not a knowledge group. Use NK, LK, PK, a pool such as NK+LK, or all."
        )
    return "+".join(group for group in KNOWLEDGE if group in parts)


_CAFA5 = Protocol(
    "cafa5",
    step=0.001,
    count_roots=True,
    propagation="fill",
    term_cap=500,
    evidence=WIDE_EVIDENCE,
    groups=("NK+LK",),
    rank_by="wfmax",
    rank_overall=True,
)
PROTOCOLS = {
    protocol.name: protocol
    for protocol in (
        Protocol("cafa3"),
        _CAFA5,
        replace(_CAFA5, name="cafa6", groups=("NK", "LK", "PK"), rank_overall="groups"),
        Protocol(
            "lafa",
            propagation="fill",
            evidence=WIDE_EVIDENCE,
            groups=("NK", "LK", "PK"),
            rank_by="micro_wfmax",
        ),
        Protocol("tale", count_roots=True, groups=(ALL,), auprc_rule="trapezoid"),
        Protocol("cafa-pi", count_roots=True, groups=(ALL,), rank_by="auroc", min_positives=1),
    )
}


def named_protocol(protocol: str | Protocol) -> Protocol:
    if isinstance(protocol, Protocol):
        return protocol
    if protocol.lower() not in PROTOCOLS:
        raise InputError(f"There is no protocol {protocol!r}. Use {', '.join(PROTOCOLS)}.")
    return PROTOCOLS[protocol.lower()]
