"""Which global names a chapter's cells bind, and which they take from other cells."""

import dis
import re
from collections import defaultdict
from types import CodeType

RUN_AT_ONCE = {"<module>", "<listcomp>", "<setcomp>", "<dictcomp>", "<genexpr>"}
GENERATOR = re.compile(
    r"^(\w+) = [\w.]*(?:default_rng|Generator)\([^()]*\)(?!\.(?!manual_seed))", re.MULTILINE
)


def uses(code, deferred=False):
    """("bind" | "read" | "read later", name), in order. A function reads when it is called."""
    deferred = deferred or code.co_name not in RUN_AT_ONCE
    for step in dis.get_instructions(code):
        if isinstance(step.argval, CodeType):
            yield from uses(step.argval, deferred)
        elif step.opname in ("LOAD_NAME", "LOAD_GLOBAL"):
            yield "read later" if deferred else "read", step.argval
        elif step.opname == "STORE_GLOBAL" or (step.opname == "STORE_NAME" and not deferred):
            yield "bind", step.argval


def unsafe_names(sources):
    """The names that could make a cell give another result when it is run again.

    A name that a cell takes from another, or that a function reads, must be bound by one cell
    only, and must not be a random generator. A name that each cell binds before use is free.
    """
    binders, shared = defaultdict(set), set()
    for place, source in enumerate(sources):
        for use, name in uses(compile(source, "cell", "exec")):
            if use == "bind":
                binders[name].add(place)
            elif use == "read later" or place not in binders[name]:
                shared.add(name)
    generators = GENERATOR.findall("\n".join(sources))
    return sorted(name for name in shared if len(binders[name]) > 1 or name in generators)
