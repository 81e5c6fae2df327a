"""Expected values for the public data, from its README."""

import shutil

BOARDS = [(aspect, group) for group in ("NK", "LK") for aspect in ("mfo", "bpo", "cco")]
CAFA3_PROTEINS = [448, 820, 638, 636, 1267, 456]
CAFA3_FMAX = {
    "gopredsim": [0.5178, 0.3806, 0.6002, 0.5771, 0.5311, 0.6046],
    "Naive": [0.3475, 0.2684, 0.5519, 0.2560, 0.3695, 0.5200],
}
CAFA_PI_AUROC = 0.524235


def cafa_pi_folder(shared_data, folder):
    source = shared_data / "cafa-pi"
    (folder / "predictions").mkdir(parents=True)
    (folder / "term.txt").write_text("GO:0042710 biofilm formation\n")
    shutil.copy(source / "biofilm_237561_truth.tsv", folder / "screen.tsv")
    shutil.copy(source / "ids_237561.tsv", folder / "ids.tsv")
    shutil.copy(source / "ZZZ_1_237561_0042710.txt", folder / "predictions" / "example.txt")
    return folder
