"""Score one aspect's terms from the terms that a protein already has in the others."""

import numpy as np
import polars as pl
import torch
from torch import Tensor

from assessment.scoring.compiled import slices
from assessment.scoring.terms.annotations import Annotations
from assessment.scoring.terms.ontology import Ontology
from assessment.scoring.terms.propagation import propagate
from predictors.alignment.diamond import Hits
from predictors.alignment.transfer import transfer_terms
from predictors.core.examples import Examples

NEIGHBOURS = 50
SHARPNESS = 4  # a neighbour weighs its cosine to this power
_QUERIES_PER_PRODUCT = 256


class OtherAspects:
    """Terms come from the examples whose terms in the other aspects are most like a protein's.

    Likeness is the cosine of the propagated terms, where rare ones weigh most.
    """

    def __init__(self, examples: Examples, training: Annotations, ontology: Ontology) -> None:
        self._examples, self._ontology = examples, ontology
        known = self._elsewhere(training.for_proteins(examples.proteins))
        counts = np.bincount(known.terms[known.rows], minlength=len(ontology))
        self._rarity = np.log((len(examples) + 1) / (counts + 1)) * ~ontology.is_root
        self._known = self._directions(known)

    def shares(self, known: Annotations) -> Annotations:
        """`known` has the proteins' terms at t0. Those of the examples' aspect are ignored."""
        known, count = self._elsewhere(known), min(NEIGHBOURS, len(self._examples))
        queries = np.flatnonzero(known.sizes)
        cosines, subjects = np.empty((len(queries), count)), np.empty((len(queries), count), int)
        for piece in slices(len(queries), _QUERIES_PER_PRODUCT):
            directions = self._directions(known.take(queries[piece])).T.to_dense()
            cosines[piece], subjects[piece] = (self._known @ directions).T.topk(count)
        table = pl.DataFrame({"query": queries.repeat(count), "subject": subjects.flatten()})
        nearest = Hits(known.proteins, self._examples.proteins, table.cast(pl.Int32))
        return transfer_terms(nearest, cosines.flatten() ** SHARPNESS, self._examples.annotations)

    def _elsewhere(self, known: Annotations) -> Annotations:
        own = self._ontology.aspects[self._examples.aspect]
        return propagate(known.where(~np.isin(known.terms, own)), self._ontology)

    def _directions(self, known: Annotations) -> Tensor:
        """Proteins × terms, sparse, with rows of length 1."""
        owners, terms = known.owners, known.terms[known.rows]
        weights = self._rarity[terms]
        lengths = np.sqrt(np.bincount(owners, weights**2, len(known))).clip(1e-9)
        places = torch.from_numpy(np.stack([owners, terms]))
        values = torch.from_numpy(weights / lengths[owners]).float()
        shape = (len(known), len(self._ontology))
        return torch.sparse_coo_tensor(places, values, shape, check_invariants=True).coalesce()
