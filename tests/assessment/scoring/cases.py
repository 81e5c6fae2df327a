"""Random challenges, as files for the scorer and as sets for the plain rules."""

from fractions import Fraction
from random import Random

from assessment.scorer import Scorer
from assessment.scoring.protocol import Protocol
from tests import small
from tests.assessment.scoring import plain

DENSE = range(30, 38)  # seeds with which most terms have a score for every protein


class Case:
    def __init__(self, seed, folder, proteins=24):
        self.random = random = Random(seed)
        ids = [small.go(number) for number in random.sample(range(1, 999), 24)]
        self.graphs = {
            aspect: {
                t: random.sample(terms[:n], min(n, random.choice([1, 1, 2])))
                for n, t in enumerate(terms)
            }
            for aspect, terms in (("first", ids[:14]), ("second", ids[14:]))
        }
        self.protocol = Protocol(
            step=random.choice([0.1, 0.05, 0.01]),
            count_roots=random.random() < 0.5,
            propagation=random.choice(["max", "fill"]),
            term_cap=random.choice([None, 2, 4]),
            groups=("NK", "PK", "NK+LK", "all"),
            auprc_rule=random.choice(["average_precision", "trapezoid"]),
            min_positives=random.choice([1, 3]),
        )
        self.proteins = [f"T{number:04d}" for number in range(proteins)]

        def annotations(least, most):
            return {p: random.sample(ids, random.randint(least, most)) for p in self.proteins}

        self.truth, self.known, self.training = (
            annotations(2, 5),
            annotations(1, 2),
            annotations(1, 4),
        )
        self.interest = set(random.sample(ids, 18) if random.random() < 0.5 else ids)
        self.taxa = {protein: random.choice([9606, 83333]) for protein in self.proteins}
        self.groups = {
            (protein, aspect): random.choice(["NK", "LK", "PK"])
            for protein in self.proteins
            for aspect in self.graphs
        }
        scale = random.choice([10, 100, 1000])  # coarse scores tie, and lie on the thresholds
        self.scores = {
            protein: {term: Fraction(random.randint(1, scale), scale) for term in terms}
            for protein, terms in annotations(*(22, 24) if seed in DENSE else (0, 9)).items()
        }
        self.rows = [
            (p, t, float(s)) for p, scores in self.scores.items() for t, s in scores.items()
        ]
        self.rows += [(p, t, score / 2) for p, t, score in self.rows[::5]]  # lower duplicates
        random.shuffle(self.rows)
        self.scorer = Scorer.from_folder(small.write(folder, self._files()), protocol=self.protocol)

    def _files(self):
        def pairs(terms_of):
            return small.table((p, term) for p, terms in terms_of.items() for term in terms)

        return {
            "ontology.obo": "\n".join(
                f"[Term]\nid: {term}\nnamespace: {aspect}\n"
                + "".join(
                    self.random.choice(["is_a: ", "relationship: part_of "]) + f"{p}\n"
                    for p in parents
                )
                for aspect, graph in self.graphs.items()
                for term, parents in graph.items()
            ),
            "truth.tsv": pairs(self.truth),
            "known.tsv": pairs(self.known),
            "train_terms.tsv": pairs(self.training),
            "terms.txt": "\n".join(sorted(self.interest)),
            "taxa.tsv": small.table((protein, str(taxon)) for protein, taxon in self.taxa.items()),
            "knowledge.tsv": small.table((*key, group) for key, group in self.groups.items()),
        }

    def ia(self, aspect):
        graph = self.graphs[aspect]
        return plain.accretion({p: set(ts) & set(graph) for p, ts in self.training.items()}, graph)

    def board(self, aspect, knowledge, taxon=None):
        """Each protein's truth, scores and countable terms."""
        graph, protocol, found = self.graphs[aspect], self.protocol, []
        counting = {t for t in graph if t in self.interest and (graph[t] or protocol.count_roots)}
        for protein in self.proteins:
            group = self.groups[protein, aspect]
            known = set(self.known[protein]) & set(graph) if group == "PK" else set()
            terms = counting - plain.closure(known, graph)
            truth = plain.closure(set(self.truth[protein]) & set(graph), graph) & terms
            own = {term: score for term, score in self.scores[protein].items() if term in graph}
            scores = plain.propagated(own, graph, protocol.propagation, protocol.term_cap)
            if (
                truth
                and (knowledge == "all" or group in knowledge)
                and taxon in (None, self.taxa[protein])
            ):
                found.append((truth, {t: s for t, s in scores.items() if t in terms}, terms))
        return found
