"""The transformers Trainer, set up for a benchmark."""

import tempfile

import torch
from transformers import AutoModelForSequenceClassification, Trainer, TrainingArguments
from transformers.trainer_callback import PrinterCallback

from helpers.models.hardware import best_hardware
from helpers.models.pretrained import Pretrained

BATCH_SIZE = 32


def trainer_rows(rows):
    """From our `Tokenized`."""
    columns = zip(rows.token_ids, rows.segment_ids, rows.labels, strict=True)
    return [{"input_ids": ids, "token_type_ids": types, "labels": y} for ids, types, y in columns]


def trainer(model, rows, callback=None, **options):
    """Its defaults, but for the batch size, and for writing and printing nothing."""
    source = Pretrained.find(model)
    defaults = {
        "per_device_train_batch_size": BATCH_SIZE,
        "save_strategy": "no",
        "report_to": [],
        "disable_tqdm": True,
        "dataloader_pin_memory": torch.cuda.is_available(),
        "use_cpu": best_hardware().device == "cpu",
    }
    made = Trainer(
        model_init=lambda: source.load(AutoModelForSequenceClassification),
        args=TrainingArguments(tempfile.gettempdir(), **defaults | options),
        train_dataset=trainer_rows(rows),
        processing_class=source.tokenizer(),
        callbacks=[callback] if callback else [],
    )
    made.remove_callback(PrinterCallback)
    return made
