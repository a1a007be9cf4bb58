"""What each method costs on Amazon with `small`, from nothing: a new process and no cache."""

from helpers.experiments.perform import perform
from helpers.experiments.simpletran import simpletran_run
from helpers.experiments.statistics import score
from helpers.models.pretrained import Pretrained
from tests.benchmarks.timing import alone

MODEL = "small"
METHODS = (
    *("tfidf", "bow", "cnn-ns", "frozen"),
    *(f"{merge}/cnn-ns" for merge in ("concat", "cca", "kcca", "stack")),
    *("adapter", "finetune", "concat-ft/cnn-ns"),
)


def cost_of(method):
    result = perform(simpletran_run("amazon", method, MODEL))
    return result.cost | {"validation_accuracy": score(result.outcomes["validation"])}


def measure():
    Pretrained.find(MODEL).word_table()  # a download is no part of a method's cost
    return {"costs": {method: alone(cost_of, method) for method in METHODS}}
