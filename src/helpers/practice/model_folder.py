"""A saved model's folder: how to know that it is ours, and how to replace it and lose nothing.

The user may keep other files beside a model, so the folder cannot just be swapped for a new one.

1. The new model is written into `DRAFT`, which nothing reads.
2. One rename makes that `PENDING`. From now on, `current` leads there.
3. The old files are deleted and the new ones copied in. This can be repeated at any time.
4. One rename makes `PENDING` a draft again, which is deleted.
"""

import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from helpers.errors import ModelError, SettingError, require
from helpers.files import (
    checksum_of,
    delete_partial_writes,
    digest,
    explain_write_errors,
    lock,
    write_atomically,
)

FORMAT = 2
MANIFEST, DRAFT, PENDING = "model.json", ".fewlabels-draft", ".fewlabels-pending"
FORCE = "--force (in Python, force=True)"

Manifest = dict[str, Any]


def write_manifest(folder: Path, description: Manifest) -> None:
    """With a checksum of each file, and one of its own: swapped class names would go unnoticed."""
    paths = sorted(filter(Path.is_file, folder.rglob("*")))
    files = {path.relative_to(folder).as_posix(): checksum_of(path) for path in paths}
    content = {"format": FORMAT, **description, "files": files}
    text = json.dumps(content | {"checksum": digest(content, 16)}, indent=1)
    (folder / MANIFEST).write_text(text, encoding="utf-8")


def read_manifest(folder: Path, whole: bool = True) -> Manifest:
    """The manifest, which no one has changed. With `whole`, its files are all as they were too."""
    if not (folder / MANIFEST).is_file():
        raise ModelError(f"{folder} holds no saved model. Make one with: compare FILE --save DIR")
    try:
        manifest: Manifest = json.loads((folder / MANIFEST).read_text(encoding="utf-8"))
        if manifest["format"] > FORMAT:
            raise ModelError(
                f"{folder} has the later format {manifest['format']}. Upgrade fewlabels."
            )
        if manifest.pop("checksum") != digest(manifest, 16):
            raise ValueError(f"{MANIFEST} was changed")
        for name, checksum in manifest["files"].items() if whole else ():
            if not (folder / name).is_file() or checksum_of(folder / name) != checksum:
                raise ValueError(f"{name} is missing or was changed")
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise ModelError(
            f"The model in {folder} is damaged, or another program's ({error}). "
            "Copy it again, or save it into a new folder."
        ) from error
    return {"labels": manifest["classes"], "settings": {}} | manifest  # which format 1 lacks


def current(folder: Path) -> Path:
    """Where the model is to be read: in the folder, unless its replacement was interrupted."""
    interrupted = (folder / PENDING).is_dir() and (folder / MANIFEST).is_file()
    return folder / PENDING if interrupted else folder


def files_of(folder: Path) -> dict[Path, str]:
    """The files that a manifest of ours lists there, with their checksums. Without one, none."""
    try:
        listed = read_manifest(folder, whole=False)["files"]
    except ModelError:
        return {}
    return {folder / name: checksum for name, checksum in listed.items()}


def belongs_to_a_model(path: Path) -> bool:
    """Whether it is the manifest of a saved model, or one of the files that this lists."""
    for folder in path.resolve().parents[:2]:
        if (files := files_of(folder)) and path.resolve() in (folder / MANIFEST, *files):
            return True
    return False


def require_replaceable(folder: Path, force: bool, inputs: Iterable[Path] = ()) -> None:
    """The folder must be new or empty or, with `force`, hold a model exactly as we wrote it."""
    with explain_write_errors(folder):
        paths = (folder, *folder.absolute().parents)
        nearest = next(path for path in paths if path.exists() or path.is_symlink())
        require(nearest.is_dir(), f"{nearest} is no folder, and a model needs one.")
        ours, pending = files_of(folder), files_of(folder / PENDING)
        if not ours:  # all that may be there is what a first save left when it was killed
            left = {path.relative_to(folder / PENDING).parts[0] for path in pending} | {PENDING}
            others = [path for path in folder.glob("*") if not _is_draft(path.name)]
            is_free = all(pending and path.name in left for path in others)
            require(is_free, f"{folder} holds other files. Name a new or an empty folder.")
            return
        require(force, f"{folder} already holds a model. Name another, or add {FORCE}.")
        read = [path.resolve() for path in inputs]
        for path, checksum in ours.items():
            is_read = any(path.resolve().is_relative_to(other) for other in read)
            require(not is_read, f"{path} is being read. Name another folder to save in.")
            inside = path.resolve().is_relative_to(folder.resolve())
            as_written = pending or not path.exists() or checksum_of(path) == checksum
            if not (inside and as_written):
                raise SettingError(
                    f"{path} is not as it was saved, so it stays. Name a new folder."
                )


def _is_draft(name: str) -> bool:
    return name == DRAFT or (name.startswith(".") and name.endswith(".partial"))


@contextmanager
def replacing(folder: Path, force: bool) -> Iterator[Path]:
    """Yield an empty folder to write a model in. Once written, it takes the old one's place."""
    with lock(f"model-{digest(str(folder.resolve()))}"), explain_write_errors(folder):
        require_replaceable(folder, force)
        draft = folder / DRAFT
        shutil.rmtree(draft, ignore_errors=True)
        if (folder / PENDING).exists():
            _move_in(folder)
        try:
            draft.mkdir(parents=True)
            yield draft
            _require_no_clash(folder, draft)
            draft.rename(folder / PENDING)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        _move_in(folder)


def _require_no_clash(folder: Path, draft: Path) -> None:
    """The new model may need a name that the old one did not, and that the user has since used."""
    ours = files_of(folder)
    for new in draft.rglob("*"):
        place = folder / new.relative_to(draft)
        is_ours = new.name == MANIFEST or any(path.is_relative_to(place) for path in ours)
        if (place.exists() or place.is_symlink()) and not is_ours:
            raise SettingError(f"{place} is no part of the old model. Move it, or save elsewhere.")


def _move_in(folder: Path) -> None:
    pending = folder / PENDING
    # Not `files_of`, which would take a manifest that it failed to read for an empty one.
    has_old = (folder / MANIFEST).exists()
    for name in read_manifest(folder, whole=False)["files"] if has_old else ():
        (folder / name).unlink(missing_ok=True)
        parent = (folder / name).parent
        if parent != folder and parent.is_dir() and not any(parent.iterdir()):
            parent.rmdir()
    for name in read_manifest(pending, whole=False)["files"]:
        (folder / name).parent.mkdir(exist_ok=True)
        shutil.copyfile(pending / name, folder / name)
    delete_partial_writes(folder / MANIFEST)
    with write_atomically(folder / MANIFEST) as file:
        file.write((pending / MANIFEST).read_bytes())
    pending.rename(folder / DRAFT)
    shutil.rmtree(folder / DRAFT, ignore_errors=True)
