"""Settings by name, though a method keeps some of them in groups.

A fine-tuning method has no field `rate`. It has a field `settings`, which has one, and it lists
that field in `setting_groups`. So a reader can write `make_method("finetune", rate=1e-4)`.
"""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import TYPE_CHECKING, Any, TypeVar

from helpers.errors import require, require_known

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Holder = TypeVar("Holder", bound="DataclassInstance")


def setting_names(holder: "DataclassInstance") -> list[str]:
    """The names of a dataclass's settings, with those of its groups first."""
    groups = getattr(holder, "setting_groups", ())
    grouped = [name for group in groups for name in setting_names(getattr(holder, group))]
    return grouped + [field.name for field in fields(holder) if field.name not in groups]


def changed(holder: Holder, settings: Mapping[str, Any]) -> Holder:
    """The dataclass with these settings changed. An unknown name is an error."""
    known, changes = setting_names(holder), dict(settings)
    for name in settings:
        require(bool(known), f"{type(holder).__name__} takes no settings, but got {name!r}.")
        require_known("setting", name, known)
    for name in getattr(holder, "setting_groups", ()):
        group = getattr(holder, name)
        if its_own := {key: changes.pop(key) for key in setting_names(group) if key in changes}:
            changes[name] = changed(group, its_own)
    return replace(holder, **changes) if changes else holder
