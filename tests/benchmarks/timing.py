"""What the benchmarks share: a clock, ratios, and processes that take turns."""

import statistics
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from multiprocessing import get_context

import torch


def now():
    if torch.cuda.is_available():
        torch.cuda.synchronize()
    return time.perf_counter()


def ratio(name, above, below):
    """Taken round by round, since a shared machine's speed drifts."""
    each = [a / b for a, b in zip(above, below, strict=True)]
    return {"name": name, "value": statistics.median(each), "low": min(each), "high": max(each)}


def alone(function, *arguments):
    """In a new process, so that nothing earlier counts towards its memory."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def _contend(function, arguments, pipe):
    started = now()

    def end_turn():
        nonlocal started
        pipe.send(now() - started)
        pipe.recv()
        started = now()

    with suppress(EOFError):  # the last round is over
        function(end_turn, *arguments)


def take_turns(contenders, rounds):
    """Each contender's seconds in each round. Only one works at a time, in rotating order.

    contenders: name -> (function, *arguments). The function gets `end_turn` before its arguments,
    and calls it after warming up and after each round. Each has its own process.
    """
    context, pipes, processes = get_context("spawn"), {}, []
    names, seconds = list(contenders), {name: [] for name in contenders}
    try:
        for name, (function, *arguments) in contenders.items():
            pipes[name], theirs = context.Pipe()
            processes.append(context.Process(target=_contend, args=(function, arguments, theirs)))
            processes[-1].start()
            theirs.close()  # so that a contender's death ends the wait for it
            pipes[name].recv()
        for number in range(rounds):
            first = number % len(names)
            for name in names[first:] + names[:first]:
                pipes[name].send("go")
                seconds[name].append(pipes[name].recv())
    finally:
        for pipe, process in zip(pipes.values(), processes, strict=False):
            pipe.close()
            process.join()
    return seconds
