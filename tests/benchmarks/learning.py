"""Does the packed BERT learn as well as stock transformers? One recipe, five seeds each.

The peer is `AutoModelForSequenceClassification` under the transformers Trainer. For each seed
both get the same split of the Amazon sentences, and keep their best validation epoch.
"""

import math
import tempfile

import numpy as np
from scipy import stats
from transformers import AutoModelForSequenceClassification, Trainer, TrainingArguments, set_seed

from helpers.data import load
from helpers.methods import make_method
from helpers.methods.measures import cross_entropy
from helpers.models.batch import tokenize
from helpers.models.pretrained import Pretrained
from tests.benchmarks.peers import trainer_rows

RATE, EPOCHS, BATCH_SIZE, SEEDS = 1e-4, 3, 32, 5


def ours(splits, seed):
    method = make_method("finetune", seed=seed, rate=RATE, epochs=EPOCHS, batch_size=BATCH_SIZE)
    return method.fit(splits.train, splits.validation).predict_proba(splits.test.texts)


def stock(splits, seed):
    source = Pretrained.find("small")
    tokenizer = source.tokenizer()
    train, validation, test = (
        trainer_rows(tokenize(tokenizer, part.texts, part.labels, 128))
        for part in (splits.train, splits.validation, splits.test)
    )
    set_seed(seed)
    model = AutoModelForSequenceClassification.from_pretrained(
        source.source, revision=source.revision, num_labels=2
    )
    steps = EPOCHS * math.ceil(len(splits.train) / BATCH_SIZE)
    with tempfile.TemporaryDirectory() as folder:
        arguments = TrainingArguments(
            folder,
            learning_rate=RATE,
            num_train_epochs=EPOCHS,
            per_device_train_batch_size=BATCH_SIZE,
            warmup_steps=math.ceil(0.1 * steps),
            weight_decay=0.01,
            eval_strategy="epoch",
            save_strategy="epoch",
            save_only_model=True,
            load_best_model_at_end=True,
            metric_for_best_model="accuracy",
            seed=seed,
            report_to=[],
            disable_tqdm=True,
            dataloader_pin_memory=False,
        )
        trainer = Trainer(
            model,
            arguments,
            train_dataset=train,
            eval_dataset=validation,
            processing_class=tokenizer,
            compute_metrics=lambda p: {"accuracy": np.mean(p.predictions.argmax(1) == p.label_ids)},
        )
        trainer.train()
        logits = trainer.predict(test).predictions
    return np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)


def measure():
    accuracy, loss = {"ours": [], "stock": []}, {"ours": [], "stock": []}
    for seed in range(SEEDS):
        splits = load("amazon", seed)
        for fit in (ours, stock):
            probabilities = fit(splits, seed)
            correct = probabilities.argmax(axis=1) == splits.test.labels
            accuracy[fit.__name__].append(float(correct.mean()))
            loss[fit.__name__].append(cross_entropy(probabilities, splits.test.labels))
    interval = stats.ttest_rel(accuracy["ours"], accuracy["stock"]).confidence_interval()
    figures = {
        "accuracy": accuracy,
        "loss": loss,
        "difference": float(np.mean(accuracy["ours"]) - np.mean(accuracy["stock"])),
        "low": float(interval.low),
        "high": float(interval.high),
    }
    return {"learning": figures}
