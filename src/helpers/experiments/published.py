"""Figures that others published, to stand beside ours. Nothing here was measured by this book."""

# Garg (2020), Table 2.3. BERT-base on MRPC's test split, in per cent, each a mean of three runs.
# method: {training size: (accuracy, F1)}
THESIS_MRPC = {
    method: dict(zip((200, 500, 1000, 2000, 3668), cells, strict=True))
    for method, cells in {
        "finetune": ((68.1, 80.6), (71.0, 80.6), (72.7, 81.8), (74.9, 82.4), (80.3, 85.7)),
        "scratch": ((64.1, 74.8), (64.7, 75.66), (67.0, 80.1), (68.9, 79.0), (68.9, 79.3)),
        "scratch-l1": ((54.7, 65.1), (62.6, 75.5), (63.6, 76.7), (63.4, 76.6), (66.3, 79.6)),
        "scratch-l2": ((65.3, 78.6), (66.4, 79.7), (65.3, 78.6), (65.0, 78.4), (66.5, 79.9)),
    }.items()
}

# Bai, Kim and Turk: SST-5 accuracy of their BERT-base, in per cent. No seeds or split are given.
REPORT_SST5 = {"baseline": 41.1, "final": 50.8}

# Their three tasks: accuracy on SST-5 and on Quora, and Pearson's r on STS-B, in per cent.
# No seeds are given.
REPORT_TASKS = {
    "baseline": {"sst5": 41.1, "quora": 62.5, "stsb-course": 12.7},
    "final": {"sst5": 50.8, "quora": 66.7, "stsb-course": 62.6},
}
REPORT_LOG_SPECTRAL_PRODUCT = {"before": 87, "after": 78}  # log10, over all of BERT-base's tensors

# Devlin et al. (2019), Tables 5 and 1: BERT-base on all of MRPC, in per cent.
DEVLIN_MRPC = {"validation accuracy": 86.7, "test F1": 88.9}

# Jiang et al. (2020): BERT-base's accuracy on MRPC's validation split, in per cent.
JIANG_MRPC = {"finetune": 84.1, "smart": 87.7}

# Kim, Yoo and Lee (2021): BERT-base on STS-B's test split, Spearman's correlation in per cent.
# The trained rows are means of eight runs.
KIM_STSB = {"cls": 20.30, "mean": 47.29, "max, layer 2": 63.19, "sg": 75.08, "sg-opt": 77.23}

# Banking77's test accuracy, in per cent. method: {labels a class: accuracy}
# CPFT is from Zhang, Bui et al. (2021), and ICDA from Lin et al. (2023).
BANKING77 = {"CPFT": {5: 80.9, 10: 87.2}, "ICDA": {5: 84.0, 10: 89.8}}

# Garg (2020), Table 2.1. Test mean squared error by number of labels, each a mean of five runs.
THESIS_MASKING = {
    method: dict(zip((10, 100, 500, 1000, 2000, 5000), errors, strict=True))
    for method, errors in {
        "end to end": (3.24, 0.032, 0.0081, 0.0040, 0.0009, 0.0007),
        "pretext first": (2.56, 0.017, 0.0025, 0.0008, 0.0005, 0.0004),
    }.items()
}

# Table 2.2. pretext head: {unlabelled examples: (pretext error, label error)}
THESIS_FROZEN_MASKING = {
    "g₁": {1000: (2.5e-14, 4.81), 2000: (1.8e-14, 2.81), 5000: (1.5e-14, 1.98)},
    "g₂": {1000: (3.2e-4, 19.71), 2000: (3.3e-4, 20.42), 5000: (2.9e-4, 18.72)},
}

# SimpleTran's scores, from here on, are given as means of ten runs.
# Tables 3.2, B.2 and B.4: test accuracy with BERT-base, in per cent. A tuple has an entry for each
# domain encoder: bag of words, CNN-R, CNN-S and CNN-NS. Concatenation has alpha = 1.
THESIS_SMALL_SETS: dict[str, dict[str, tuple[float | None, ...]]] = {
    "amazon": {
        "alone": (79.20, 91.10, 94.70, 95.90),
        "concat": (89.59, 93.20, 95.30, 96.40),
        "cca": (50.91, 79.10, 83.60, 81.30),
        "kcca": (89.12, 91.50, 94.30, 95.80),
        "concat-ft": (None, 94.05, 95.70, 96.75),
    },
    "yelp": {
        "alone": (81.3, 92.71, 95.25, 95.8),
        "concat": (89.03, 96.50, 97.10, 98.30),
        "cca": (50.27, 71.53, 67.83, 69.4),
        "kcca": (88.51, 91.54, 91.91, 96.2),
        "concat-ft": (None, 96.23, 97.23, 98.34),
    },
    "imdb": {
        "alone": (89.30, 93.25, 96.62, 96.8),
        "concat": (89.27, 96.20, 98.10, 98.30),
        "cca": (51.03, 80.80, 83.30, 84.97),
        "kcca": (88.29, 94.10, 97.90, 97.20),
        "concat-ft": (None, 97.07, 98.31, 98.42),
    },
}
THESIS_SMALL_BASELINES = {
    "finetune": {"amazon": 94.00, "yelp": 91.67, "imdb": 92.33},
    "adapter": {"amazon": 94.25, "yelp": 93.50, "imdb": 90.50},
}

# Table B.2. (large encoder, data set): its own accuracy, then concatenation, CCA and kernel CCA.
THESIS_OTHER_ENCODERS = {
    ("GenSen", "amazon"): (
        82.55,
        (82.82, 92.80, 94.10, 95.00),
        (52.80, 80.60, 83.00, 84.95),
        (79.21, 91.30, 94.80, 95.90),
    ),
    ("GenSen", "yelp"): (
        86.75,
        (85.94, 94.24, 95.77, 96.03),
        (57.14, 84.27, 86.94, 87.27),
        (83.35, 92.58, 95.41, 95.06),
    ),
    ("GenSen", "imdb"): (
        86.41,
        (86.86, 95.63, 97.22, 97.42),
        (51.48, 86.28, 87.30, 87.47),
        (84.72, 93.23, 96.19, 96.60),
    ),
    ("InferSent", "amazon"): (
        85.29,
        (51.89, 90.30, 94.70, 95.90),
        (53.10, 61.10, 65.50, 71.40),
        (52.29, 91.70, 95.00, 96.00),
    ),
    ("InferSent", "yelp"): (
        85.7,
        (50.83, 91.94, 96.10, 97.00),
        (55.91, 60.80, 54.70, 59.50),
        (50.80, 91.13, 95.45, 95.57),
    ),
    ("InferSent", "imdb"): (
        84.3,
        (50.36, 92.30, 97.90, 97.10),
        (52.56, 54.50, 54.20, 61.00),
        (50.09, 92.40, 97.62, 98.20),
    ),
}

# Table 3.1. data set: (classes, examples, test examples)
THESIS_SET_SIZES = {
    "amazon": (2, 1000, 100),
    "yelp": (2, 1000, 100),
    "imdb": (2, 1000, 100),
    "mr": (2, 10662, 1067),
    "mpqa": (2, 10606, 1060),
    "subj": (2, 10000, 1000),
    "trec": (6, 5952, 500),
}

# Tables 3.3, B.1 and B.4. method: {data set: (test accuracy, standard deviation over runs)}
THESIS_MEDIUM_SETS = {
    method: dict(zip(("mr", "mpqa", "subj", "trec"), cells, strict=True))
    for method, cells in {
        "cnn-ns": ((80.93, 0.16), (88.38, 0.28), (89.25, 0.08), (92.98, 0.89)),
        "frozen": ((83.26, 0.67), (87.44, 1.37), (95.96, 0.27), (88.06, 1.90)),
        "concat/cnn-ns": ((85.60, 0.95), (90.06, 0.48), (95.92, 0.26), (96.64, 1.07)),
        "cca/cnn-ns": ((85.41, 1.18), (77.22, 1.82), (94.55, 0.44), (84.28, 2.96)),
        "adapter": ((85.55, 0.38), (90.40, 0.14), (97.40, 0.26), (96.55, 0.30)),
        "finetune": ((86.22, 0.85), (90.47, 1.04), (96.95, 0.14), (96.40, 0.67)),
        "concat-ft/cnn-ns": ((87.15, 0.70), (91.19, 0.84), (97.60, 0.23), (97.06, 0.48)),
    }.items()
}

# Table 3.4. method: {MR's training size: test accuracy}
THESIS_MR_SIZES = {
    method: dict(zip((100, 200, 500, 2000, 4000, 6000, 8528), cells, strict=True))
    for method, cells in {
        "cnn-ns": (76.23, 74.95, 78.39, 78.30, 79.29, 80.14, 80.93),
        "frozen": (75.69, 77.31, 78.75, 80.78, 81.96, 82.80, 83.26),
        "concat/cnn-ns": (73.28, 77.74, 80.10, 80.89, 83.85, 85.08, 85.60),
        "cca/cnn-ns": (55.78, 61.73, 58.87, 79.53, 83.37, 85.28, 85.41),
        "finetune": (76.85, 79.41, 80.38, 82.75, 83.88, 84.72, 86.22),
        "concat-ft/cnn-ns": (78.76, 80.02, 80.96, 83.94, 84.82, 86.06, 87.15),
    }.items()
}

THESIS_RESIDUAL_CHECK = {"average": 81.3, "printed-residual": 96.3}  # §3.2.2, Amazon with CNN-NS
THESIS_AMAZON_SECONDS = {"concat": 125, "finetune": 180, "concat-ft": 195}  # §3.3.3, on a V100
THESIS_PARAMETERS = {"finetune": 109_483_778, "concat-ft": 110_630_332}  # §3.3.3

# Gururangan et al. (2020), Table 5. task: RoBERTa's test F1 without and with task-adaptive
# pre-training, fine-tuned on all the labels, as a mean of five seeds
GURURANGAN_TAPT = {
    "ChemProt": (81.9, 82.6),
    "RCT": (87.2, 87.7),
    "ACL-ARC": (63.0, 67.4),
    "SciERC": (77.3, 79.3),
    "HyperPartisan": (86.6, 90.4),
    "AG News": (93.9, 94.5),
    "Helpfulness": (65.1, 68.5),
    "IMDB": (95.0, 95.5),
}
