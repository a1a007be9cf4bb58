"""Every method by name. A row is all that plans, costs and `compare` may know of a method.

No method is imported until it is made, since torch takes seconds to load and a reader of the
record needs only the rows.
"""

import pkgutil
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields
from typing import Literal

from helpers.errors import require, require_known
from helpers.methods.base import Method


@dataclass(frozen=True)
class MethodSpec:
    """A row of the registry.

    A recipe is a method's mathematics. Raise its version when that changes: stored results then
    count as stale. A faster kernel or other random numbers are no change of recipe.
    """

    name: str
    kind: type[Method] | str  # its class or, to put off the import, "module:Class"
    recipe: int = 1
    fixed: Mapping[str, object] = field(default_factory=dict)  # the settings that its name implies
    trains: Literal["nothing", "head", "part", "encoder"] = "head"  # "part" of the large encoder
    has_encoder: bool = True  # the large, pre-trained one
    small: str = ""  # the domain encoder that it trains, if any
    merge: str = ""  # how it joins the two, if it has both
    needs_labels: bool = True
    unlabelled: int = 0  # the texts that an experiment usually puts in its field of that name
    adapts: bool = False  # its encoder trains on those alone, so several runs can share it
    needs_bert: bool = False
    by_class: bool = False  # it sets one class against the others, so it learns one task, no scores
    perturbs: bool = False  # it moves the word vectors by `epsilon`, which must suit the encoder
    # The rate, epochs and batches that an experiment usually gives it, if not fine-tuning's.
    schedule: Literal["", "class batches", "pairs", "masked words"] = ""
    compared: bool = True  # whether `compare` can try it
    # For the cost model: the readings of a text that training on it costs, and the fits it makes.
    passes: float = 0.0
    unlabelled_passes: float = 0.0  # the same for each unlabelled text, in the whole fit
    trains_in_fp32: bool = False  # whatever the hardware offers
    head_fits: int = 1
    cnn_fits: int = 0
    by_default: bool = True  # whether `compare` tries it without being asked to
    favourite: int = 0  # its place, from 1, among the best of the record. That is of single texts
    # For other libraries: whether its saved model is laid out as `FineTune`'s or as `Frozen`'s.
    exported_as: Literal["", "classifier", "probe"] = ""

    @property
    def trains_encoder(self) -> bool:
        """Whether gradients pass through the large encoder."""
        return self.trains in ("part", "encoder")

    @property
    def reads_frozen_vectors(self) -> bool:
        """Whether the large encoder only has to read each text once."""
        return self.has_encoder and self.trains == "head"

    def load(self) -> type[Method]:
        """The method's class."""
        if not isinstance(self.kind, str):
            return self.kind
        kind: type[Method] = pkgutil.resolve_name(f"helpers.methods.{self.kind}")
        return kind


COMMON_SETTINGS = ("seed", "max_length", "hardware", "shared")
HEAD = 1  # the recipe of the linear head, which TF-IDF and all frozen methods share
SMALL_ENCODERS = {"bow": HEAD, "cnn-r": 1, "cnn-s": 1, "cnn-ns": 1}  # name: its recipe
# name: its class, its recipe, and how often it fits a head and a domain encoder
FROZEN_MERGES = {
    "concat": ("merges:Concat", HEAD, 8, 1),
    "cca": ("merges:CcaMerge", HEAD, 6, 1),
    "kcca": ("merges:KernelCcaMerge", HEAD, 12, 1),
    "stack": ("stacking:Stack", HEAD, 4, 3),
}


def _with_small_encoder(small: str, version: int) -> Iterator[MethodSpec]:
    """The domain encoder alone, and each merge of it. A merge's recipe rises with the encoder's."""
    fixed, is_cnn, is_best = {"small": small}, small != "bow", small == "cnn-ns"
    yield MethodSpec(
        small, "small_encoders:SmallAlone", version, fixed,
        has_encoder=False, small=small, compared=False, cnn_fits=1 if is_cnn else 0,
    )  # fmt: skip
    for merge, (kind, recipe, head_fits, small_fits) in FROZEN_MERGES.items():
        yield MethodSpec(
            f"{merge}/{small}", kind, recipe + version - 1, fixed,
            small=small, merge=merge, compared=is_best and merge != "kcca",
            head_fits=head_fits, cnn_fits=small_fits if is_cnn else 0,
        )  # fmt: skip
    if is_cnn:  # a bag of words has nothing to fine-tune
        yield MethodSpec(
            f"concat-ft/{small}", "concat_finetune:ConcatFineTune", version, fixed,
            trains="encoder", small=small, merge="concat-ft",
            compared=is_best, passes=4.2, cnn_fits=1,
        )  # fmt: skip


# fmt: off
BUILT_IN = (
    MethodSpec("constant", "constant:Constant", trains="nothing", has_encoder=False),
    MethodSpec("tfidf", "tfidf:Tfidf", HEAD, has_encoder=False),
    MethodSpec("frozen", "frozen:Frozen", HEAD, exported_as="probe"),
    MethodSpec("frozen-names", "frozen:Frozen", HEAD, {"use_names": True},
               favourite=2, exported_as="probe"),
    MethodSpec("contrastive", "supervised_contrast:SupervisedContrast",
               trains="encoder", by_class=True, schedule="class batches",
               passes=3.3, favourite=1, exported_as="probe"),
    # It reads each text in 80 pairs.
    MethodSpec("setfit", "setfit:SetFit", trains="encoder", by_class=True, schedule="pairs",
               compared=False, passes=80 * 3.3),
    MethodSpec("prompting", "prompting:Prompting", trains="nothing", by_class=True, compared=False),
    MethodSpec("top-layers", "top_layers:TopLayers", trains="part", needs_bert=True, passes=1.3,
               exported_as="classifier"),
    MethodSpec("adapter", "adapter:AdapterTune", trains="part", needs_bert=True, passes=3.0),
    MethodSpec("finetune", "finetune:FineTune", trains="encoder", passes=3.8,
               exported_as="classifier"),
    MethodSpec("smart", "smart:SmartTune", trains="encoder", perturbs=True,
               passes=11.0, trains_in_fp32=True, exported_as="classifier"),
    MethodSpec("self-training", "self_training:SelfTraining", HEAD, compared=False,
               unlabelled=1000, unlabelled_passes=1.0, head_fits=4),
    # Its passes count the unlabelled text that comes with each labelled one.
    MethodSpec("vat", "vat:VatTune", trains="encoder", compared=False, unlabelled=1000,
               perturbs=True, passes=11.0, trains_in_fp32=True),
    MethodSpec("scratch", "finetune:FineTune", fixed={"from_scratch": True},
               trains="encoder", compared=False, passes=3.8),
    MethodSpec("scratch-l1", "penalised:PenalisedScratch", fixed={"norm": 1},
               trains="encoder", compared=False, passes=3.8),
    MethodSpec("scratch-l2", "penalised:PenalisedScratch", fixed={"norm": 2},
               trains="encoder", compared=False, passes=3.8),
    MethodSpec("tapt", "masked_words:TaskAdaptive", trains="encoder", unlabelled=7500, adapts=True,
               needs_bert=True, schedule="masked words", compared=False, passes=5.0),
    MethodSpec("untuned", "similarity:Untuned",
               trains="nothing", needs_labels=False, compared=False),
    MethodSpec("sg", "self_guided:SelfGuided", fixed={"all_views": False},
               trains="encoder", needs_labels=False, compared=False, passes=6.0),
    MethodSpec("sg-opt", "self_guided:SelfGuided", fixed={"all_views": True},
               trains="encoder", needs_labels=False, compared=False, passes=8.0),
    *(spec for small in SMALL_ENCODERS.items() for spec in _with_small_encoder(*small)),
)
# fmt: on
METHODS = {spec.name: spec for spec in BUILT_IN}


def add_method(spec: MethodSpec) -> None:
    """Make a method of your own known to experiments and to `compare`, until Python exits."""
    taken = any(spec.name == other.name for other in BUILT_IN)
    require(not taken, f"The package has a method called {spec.name!r}. Choose another name.")
    is_method = isinstance(spec.kind, type) and issubclass(spec.kind, Method)
    require(is_method, f"{spec.kind!r} must be a subclass of Method.")
    METHODS[spec.name] = spec


def method_spec(name: str) -> MethodSpec:
    """The row of that name."""
    require_known("method", name, METHODS)
    return METHODS[name]


def make_method(name: str, model: str = "small", **settings: object) -> Method:
    """A method, ready to fit. The API page lists each one's settings.

    Any method may be given the common settings, and takes those that it has use for.
    """
    spec = method_spec(name)
    for setting in spec.fixed:
        require(setting not in settings, f"The name {name!r} decides {setting}. Leave it out.")
    kind = spec.load()
    wanted = {field.name for field in fields(kind)}
    offered = {key: settings.pop(key, None) for key in COMMON_SETTINGS}
    offered["model"] = model
    given = {key: value for key, value in offered.items() if key in wanted and value is not None}
    return kind.from_settings(**given, **spec.fixed, **settings)
