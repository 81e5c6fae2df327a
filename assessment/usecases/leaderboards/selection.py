"""From a link's or a request's parameters to one leaderboard."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from urllib.parse import urlencode

from django.http import QueryDict

from assessment.figures.boards import subject
from assessment.models import Benchmark, Board, Challenge
from assessment.scoring.errors import InputError
from assessment.scoring.protocol import ALL, METRICS, MODES, Metric, Protocol, knowledge_group
from assessment.scoring.species_names import species_key
from assessment.scoring.terms.aspects import OVERALL, aspect_label, find_aspect
from assessment.usecases import access
from assessment.usecases.leaderboards.listing import Roster, roster_of

METHODS = {ALL: "All", "best": "Each team's best"}


@dataclass(frozen=True)
class Selection:
    benchmarks: list[Benchmark]  # all that the user may see, latest first
    benchmark: Benchmark
    boards: list[Board]  # all of the benchmark's
    board: Board
    mode: str
    metric: str
    methods: str  # all, or each team's best
    chosen: tuple[str, ...] = ()  # submissions, to which tables and figures are narrowed

    @cached_property
    def roster(self) -> Roster:
        return roster_of(self.benchmark)

    @property
    def metric_facts(self) -> Metric:
        return METRICS[self.metric]

    @property
    def subject(self) -> str:
        board = self.board
        species = "" if board.species == ALL else board.species_name
        return subject(board.aspect, board.knowledge, species, self.mode, board.proteins)

    @property
    def about(self) -> dict[str, object]:
        """What an export says that it is of."""
        own = {"mode": self.mode, "metric": self.metric}
        return about(self.benchmark, self.board.key | own)

    @property
    def for_analyses(self) -> "Selection":
        """They cover all species, in full mode."""
        key = self.board.key | {"species": ALL}
        return replace(self, board=next(b for b in self.boards if b.key == key), mode="full")

    def parameters(self, board: Board | None = None) -> dict[str, object]:
        """Those of this leaderboard, or of a neighbour."""
        where = (board or self.board).key
        own = {"benchmark": self.benchmark.number, "mode": self.mode, "metric": self.metric}
        own |= {"methods": self.methods} if self.methods != ALL else {}
        return where | own | ({"submission": ",".join(self.chosen)} if self.chosen else {})

    def query(self, board: Board | None = None, **changes: str) -> str:
        """An empty value takes a parameter away."""
        return urlencode({k: v for k, v in (self.parameters(board) | changes).items() if v != ""})


def about(benchmark: Benchmark, more: Mapping[str, object]) -> dict[str, object]:
    own = {"challenge": benchmark.challenge.slug, "benchmark": benchmark.number}
    return own | dict(more) | {"protocol": benchmark.protocol.label}


def numbers_in(lists: Iterable[str]) -> tuple[str, ...]:
    """Each may have several, with commas."""
    return tuple(dict.fromkeys(" ".join(lists).replace(",", " ").split()))


class NothingRevealedError(InputError):
    pass


def select(
    challenge: Challenge, user: access.Viewer, parameters: Mapping[str, object]
) -> Selection:
    """What is not given follows the protocol. What does not exist is refused, with the choices."""
    given = {name: str(parameters.get(name) or "").strip() for name in _PARAMETERS}
    visible = access.benchmarks(user).filter(challenge=challenge)
    if not (benchmarks := {str(benchmark.number): benchmark for benchmark in visible}):
        raise NothingRevealedError("The challenge has no revealed benchmark yet.")
    benchmark = benchmarks[_one_of("benchmark", given["benchmark"], list(benchmarks))]
    for one in benchmarks.values():
        one.challenge = challenge  # spares a query each
    protocol, boards = benchmark.protocol, list(benchmark.boards.all())

    aspect = find_aspect(given["aspect"], {board.aspect for board in boards})
    left = boards
    if given["aspect"]:
        left = _narrowed(left, "aspect", given["aspect"], lambda b: b.aspect == aspect)
    if given["knowledge"]:
        group = knowledge_group(given["knowledge"])
        left = _narrowed(left, "knowledge", group, lambda b: b.knowledge == group)
    species = species_key(given["species"]) or ALL
    left = _narrowed(
        left, "species", species, lambda b: species in (b.species, b.species_name.casefold())
    )
    return Selection(
        list(benchmarks.values()),
        benchmark,
        boards,
        (_official(left, protocol) or left)[0],
        _one_of("mode", given["mode"].lower(), list(MODES)),
        _one_of("metric", given["metric"].lower() or protocol.rank_by, benchmark.metrics),
        _one_of("methods", given["methods"].lower(), list(METHODS)),
        numbers_in(parameters.getlist("submission") if isinstance(parameters, QueryDict) else ()),
    )


def ranked_by_protocol(benchmark: Benchmark) -> list[Selection]:
    """Its one overall leaderboard, or else that of each aspect and group, over all species."""
    protocol, boards = benchmark.protocol, list(benchmark.boards.filter(species=ALL))
    if benchmark.is_superseded or protocol.rank_by not in benchmark.metrics:
        return []
    ranked = _official(boards, protocol)[:1] or [b for b in boards if b.aspect != OVERALL]
    return [
        Selection([benchmark], benchmark, boards, board, "full", protocol.rank_by, ALL)
        for board in ranked
    ]


def _official(boards: list[Board], protocol: Protocol) -> list[Board]:
    overall = [board for board in boards if protocol.rank_overall and board.aspect == OVERALL]
    return [board for board in overall if board.knowledge == ALL] or overall


_PARAMETERS = ("benchmark", "aspect", "knowledge", "species", "mode", "metric", "methods")


def _one_of(name: str, given: str, choices: list[str]) -> str:
    if given and given not in choices:
        raise _no_such(name, given, choices)
    return given or choices[0]


def _narrowed(
    boards: list[Board], name: str, given: str, matches: Callable[[Board], bool]
) -> list[Board]:
    if found := list(filter(matches, boards)):
        return found
    choices = dict.fromkeys(aspect_label(getattr(board, name)) for board in boards)
    raise _no_such(name, given, list(choices))


def _no_such(name: str, given: str, choices: list[str]) -> InputError:
    return InputError(
        f"There is no leaderboard for the {name} “{given[:80]}” here. Use {', '.join(choices)}."
    )
