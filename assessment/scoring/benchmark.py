"""What predictions are scored against: which proteins, which terms count, and the truth."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import polars as pl

from assessment.scoring.arrays import Floats, Ints, Mask
from assessment.scoring.names import ABSENT, Names
from assessment.scoring.protocol import ALL, DOMAINS, METRICS, Protocol
from assessment.scoring.terms.annotations import Annotations
from assessment.scoring.terms.aspects import OVERALL, in_customary_order
from assessment.scoring.terms.ontology import Ontology
from assessment.scoring.terms.propagation import propagate


@dataclass(frozen=True)
class Board:
    """The proteins of one leaderboard. `species` is a taxon ID, a domain or `all`."""

    aspect: str
    knowledge: str = ALL
    species: str = ALL


@dataclass(frozen=True, eq=False)
class AspectTruth:
    """One aspect's proteins. Their truth is propagated and holds only terms that count."""

    positions: Ints  # in Benchmark.proteins
    knowledge: pl.Series
    truth: Annotations
    known: Annotations  # removed from truth and predictions alike
    terms: range
    countable_terms: int


@dataclass(frozen=True, eq=False)
class Benchmark:
    """`truth` and `known` need not be propagated.

    Without `knowledge` (columns target, aspect, knowledge) there is one group, `all`, and known
    terms are removed for every protein. With it, only listed proteins are scored, and known terms
    are removed in PK alone. `species` has the columns target, taxon and domain.
    In a screen, proteins without truth are the negatives, so they stay in.
    """

    ontology: Ontology
    protocol: Protocol
    truth: Annotations
    weights: Floats | None = None
    known: Annotations | None = None
    terms_of_interest: Ints | None = None
    knowledge: pl.DataFrame | None = None
    species: pl.DataFrame | None = None
    is_screen: bool = False
    _members: dict[Board, Ints] = field(default_factory=dict, init=False, repr=False)
    _sizes: dict[Board, int] = field(default_factory=dict, init=False, repr=False)

    @property
    def proteins(self) -> Names:
        return self.truth.proteins

    @property
    def metrics(self) -> list[str]:
        if self.is_screen:
            return ["auroc", "auprc"]
        weighted = self.weights is not None
        return [name for name, metric in METRICS.items() if weighted or not metric.weighted]

    @cached_property
    def counts(self) -> Mask:
        """For each term, whether it counts."""
        counts = self.protocol.count_roots | ~self.ontology.is_root
        if self.terms_of_interest is not None:
            counts &= np.isin(np.arange(len(self.ontology)), self.terms_of_interest)
        return counts

    @cached_property
    def aspects(self) -> dict[str, AspectTruth]:
        """The aspects that have a protein to score."""
        built = {name: self._aspect(name) for name in in_customary_order(self.ontology.aspects)}
        return {name: aspect for name, aspect in built.items() if len(aspect.positions)}

    def members(self, board: Board) -> Ints:
        """The board's proteins, as positions among its aspect's."""
        if board not in self._members:
            self._members[board] = self._find_members(board)
        return self._members[board]

    def _find_members(self, board: Board) -> Ints:
        aspect = self.aspects[board.aspect]
        chosen = np.ones(len(aspect.positions), np.bool_)
        if board.knowledge != ALL:
            pool = board.knowledge.split("+")
            chosen &= aspect.knowledge.is_in(pool).fill_null(False).to_numpy()
        if board.species != ALL:
            column = self._species["domain" if board.species in DOMAINS else "taxon"]
            chosen &= column.eq_missing(board.species).to_numpy()[aspect.positions]
        return np.flatnonzero(chosen)

    def cohort(self, board: Board) -> Ints:
        """The proteins of the board's group and species in any aspect, among `proteins`."""
        is_in = np.zeros(len(self.proteins), np.bool_)
        for name, aspect in self.aspects.items():
            is_in[aspect.positions[self.members(replace(board, aspect=name))]] = True
        return np.flatnonzero(is_in)

    def proteins_of(self, board: Board) -> Names:
        parts = (part for group in self.parts(board) for part in group)
        places = [self.aspects[part.aspect].positions[self.members(part)] for part in parts]
        return self.proteins.take(np.unique(np.concatenate(places)))

    def size(self, board: Board) -> int:
        if board.aspect != OVERALL:
            return len(self.members(board))
        if board not in self._sizes:
            self._sizes[board] = len(self.proteins_of(board))
        return self._sizes[board]

    @property
    def groups(self) -> tuple[str, ...]:
        return (ALL,) if self.knowledge is None else self.protocol.groups

    def boards_of(self, knowledge: str, species: str, minimum: int = 1) -> list[Board]:
        """One board per aspect with enough proteins, and the overall one if every aspect has."""
        boards = [Board(aspect, knowledge, species) for aspect in self.aspects]
        boards = [board for board in boards if self.size(board) >= minimum]
        if len(boards) == len(self.aspects) > 1:
            boards.append(Board(OVERALL, knowledge, species))
        return boards

    @cached_property
    def boards(self) -> list[Board]:
        """Every leaderboard that the protocol calls for."""
        enough = self.protocol.min_species_proteins
        taxa = self._species["taxon"].drop_nulls().value_counts().filter(pl.col("count") >= enough)
        minimum = {ALL: 1} | dict.fromkeys((*DOMAINS, *taxa["taxon"].sort()), enough)
        boards = [
            board
            for knowledge in self.groups
            for species in minimum
            for board in self.boards_of(knowledge, species, minimum[species])
        ]
        # A species needs enough proteins wherever all species together have any.
        wanted = [part for group in self.parts(Board(OVERALL)) for part in group]
        return boards + [
            board
            for species in minimum
            if (board := self.over_groups(species)) and board not in boards
            if all(self.size(replace(part, species=species)) >= minimum[species] for part in wanted)
        ]

    def over_groups(self, species: str = ALL) -> Board | None:
        """The board of the mean over groups, if the protocol ranks by that."""
        board = Board(OVERALL, ALL, species)
        return board if self.protocol.rank_overall == "groups" and any(self.parts(board)) else None

    def parts(self, board: Board) -> list[list[Board]]:
        """A board's value is the mean, over these groups, of the mean of each group's boards."""
        if board.aspect != OVERALL:
            return [[board]]
        if board.knowledge != ALL or self.protocol.rank_overall != "groups":
            return [[replace(board, aspect=aspect) for aspect in self.aspects]]
        every = ([Board(a, group, board.species) for a in self.aspects] for group in self.groups)
        return list(filter(None, (list(filter(self.size, boards)) for boards in every)))

    @cached_property
    def _species(self) -> pl.DataFrame:
        nothing = pl.DataFrame(schema=dict.fromkeys(("target", "taxon", "domain"), pl.String))
        table = nothing if self.species is None else self.species
        return self._per_protein(table).cast(pl.String)

    def _per_protein(self, table: pl.DataFrame) -> pl.DataFrame:
        proteins = self.proteins.series.to_frame("target")
        return proteins.join(table, on="target", how="left", maintain_order="left")

    def _aspect(self, name: str) -> AspectTruth:
        if self.knowledge is None:
            groups = pl.repeat(ALL, len(self.proteins), eager=True)
        else:
            groups = self._per_protein(self.knowledge.filter(aspect=name))["knowledge"]
        truth = propagate(self.truth, self.ontology, aspect=name)
        known = self._known(name, groups.is_in(["PK", ALL]).fill_null(False).to_numpy())
        truth = truth.where(self.counts[truth.terms] & ~truth.found_in(known))
        scored = groups.is_not_null().to_numpy() & (self.is_screen | (truth.sizes > 0))
        positions = np.flatnonzero(scored)
        return AspectTruth(
            positions,
            groups.gather(positions),
            truth.take(positions),
            known.take(positions),
            terms=self.ontology.aspects[name],
            countable_terms=int(self.counts[self.ontology.aspects[name]].sum()),
        )

    def _known(self, aspect: str, applies: Mask) -> Annotations:
        if self.known is None:
            no_rows = np.full(0, ABSENT)
            return Annotations.from_rows(self.proteins, no_rows, no_rows)
        known = self.known.for_proteins(self.proteins)
        known = replace(known, ends=np.where(applies, known.ends, known.starts))
        known = propagate(known, self.ontology, aspect=aspect)
        return known.where(self.counts[known.terms])
