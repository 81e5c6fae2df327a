"""A challenge small enough to score by hand.

MFO:  root 1 ← 2 ← 4, and 1 ← 3.   BPO:  root 11 ← 12 ← 13 (part_of), and 11 ← 14.
"""

ONTOLOGY = "\n".join(
    f"[Term]\nid: GO:{number:07d}\nnamespace: {aspect}\n{rest}\n"
    for number, aspect, rest in [
        (1, "molecular_function", ""),
        (2, "molecular_function", "is_a: GO:0000001 ! root"),
        (3, "molecular_function", "is_a: GO:0000001\nalt_id: GO:0000093"),
        (4, "molecular_function", "is_a: GO:0000002\nrelationship: part_of GO:0000012"),
        (11, "biological_process", ""),
        (12, "biological_process", "is_a: GO:0000011"),
        (13, "biological_process", "relationship: part_of GO:0000012"),
        (14, "biological_process", "is_a: GO:0000011\nrelationship: regulates GO:0000012"),
        (91, "molecular_function", "is_obsolete: true\nreplaced_by: GO:0000004"),
        (92, "molecular_function", "is_obsolete: true"),
    ]
)


def go(number):
    return f"GO:{number:07d}"


def table(rows):
    """Whole numbers in the second column are terms."""
    cells = (
        [first, go(second) if type(second) is int else second, *rest]
        for first, second, *rest in rows
    )
    return "".join("\t".join(map(str, row)) + "\n" for row in cells)


TARGETS = [f"T{number}" for number in range(1, 8)]
TRUTH = [
    *(("T1", 4), ("T2", 3), ("T3", 2), ("T4", 3), ("T5", 4), ("T6", 3)),
    *(("T1", 13), ("T2", 14), ("T5", 12)),
]
PERFECT = table((target, term, 0.9) for target, term in TRUTH)
# On MFO NK (T1 to T5): precision (1 + 0) / 2, recall 1 / 5.
POOR = table([("T1", 4, 0.8), ("T2", 2, 0.8)])
POOR_FMAX = 2 * 0.5 * 0.2 / (0.5 + 0.2)

FILES = {
    "ontology.obo": ONTOLOGY,
    "targets.fasta": "".join(f">{target}\nMKVLAAGIV\n" for target in TARGETS),
    "taxa.tsv": table((target, "83333" if target == "T5" else "9606") for target in TARGETS),
    "train.fasta": "".join(f">P{number}\nMKVLAAGIV\n" for number in range(1, 5)),
    "train_terms.tsv": table([("P1", 4), ("P2", 2), ("P3", 3), ("P4", 2), ("P1", 13), ("P2", 14)]),
    "truth.tsv": table(TRUTH),
    "knowledge.tsv": table(
        (target, "mfo" if term < 10 else "bpo", "LK" if target == "T6" else "NK")
        for target, term in TRUTH
    ),
}
SCREEN = {
    "term.txt": "GO:0042710 biofilm formation\n",
    "screen.tsv": "g1\tT\ng2\tT\ng3\tF\ng4\tF\n",
    "ids.tsv": "".join(f"T{number}\tg{number}\n" for number in range(1, 6)),
}


def write(folder, files=FILES):
    for name, text in files.items():
        if text is not None:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
    return folder
