"""A challenge folder in which every term has a motif, planted in the proteins that have it."""

import numpy as np

from assessment.formats.challenge.fasta import write_fasta

ASPECTS = ("molecular_function", "biological_process", "cellular_component")
MFO, BPO, CCO = ASPECTS
RESIDUES = list("ACDEFGHIKLMNPQRSTVWY")


def term_id(aspect, number):
    return f"GO:{ASPECTS.index(aspect) + 1}{number:06d}"


def write_challenge(folder, proteins, targets, terms, lengths=(80, 200), seed=0):
    """Each aspect is a tree of `terms` terms. Every second target has a relative in training."""
    random = np.random.default_rng(seed)
    folder.mkdir(exist_ok=True)
    stanzas = [
        f"[Term]\nid: {term_id(aspect, n)}\nname: term {n}\nnamespace: {aspect}\n"
        + (f"is_a: {term_id(aspect, (n - 1) // 3)}\n" if n else "")
        for aspect in ASPECTS
        for n in range(terms)
    ]
    (folder / "ontology.obo").write_text("format-version: 1.2\n\n" + "\n".join(stanzas))
    motifs = {term_id(a, n): random.choice(RESIDUES, 8) for a in ASPECTS for n in range(terms)}

    def stranger():
        sequence = random.choice(RESIDUES, random.integers(*lengths))
        places = iter(random.permutation(len(sequence) // 8) * 8)
        leaves = []
        for aspect in ASPECTS:
            number = random.integers(1, terms)
            leaves.append(term_id(aspect, number))
            while number and (place := next(places, None)) is not None:
                sequence[place : place + 8] = motifs[term_id(aspect, number)]
                number = (number - 1) // 3
        return sequence, leaves

    def relative(sequence, leaves):
        mutated = random.random(len(sequence)) < 0.1
        return np.where(mutated, random.choice(RESIDUES, len(sequence)), sequence), leaves

    training = {f"P{n:05d}": stranger() for n in range(proteins)}
    tested = {
        f"T{n:05d}": relative(*training[f"P{n:05d}"]) if n % 2 else stranger()
        for n in range(targets)
    }
    for fasta, table, records in (
        ("train.fasta", "train_terms.tsv", training),
        ("targets.fasta", "truth.tsv", tested),
    ):
        write_fasta(folder / fasta, ((name, "".join(s)) for name, (s, _) in records.items()))
        rows = (f"{name}\t{term}\n" for name, (_, leaves) in records.items() for term in leaves)
        (folder / table).write_text("".join(rows))
    return folder


def write_language_model(folder):
    """A very small ESM-2 of random weights."""
    import torch
    from transformers import EsmConfig, EsmForMaskedLM

    config = EsmConfig(
        vocab_size=33,
        hidden_size=24,
        intermediate_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        position_embedding_type="rotary",
        token_dropout=True,
        pad_token_id=1,
        mask_token_id=32,
        initializer_range=0.2,
    )
    torch.manual_seed(0)
    EsmForMaskedLM(config).save_pretrained(folder)
    return folder
