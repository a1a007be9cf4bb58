"""`make record`: copy the user's finished results into the package, and pin what sweeps chose."""

from helpers.experiments.pinning import pin_choices
from helpers.experiments.plans import PLANS
from helpers.experiments.record import Record
from helpers.experiments.tiers import TIERS


def ship(record: Record) -> None:
    """Copy the results of all runs that are in a plan now."""
    copied = record.ship(run for plan in PLANS.values() for t in TIERS for run in plan.runs(t))
    print(f"Copied {copied} results from {record.own} to {record.shipped}")


if __name__ == "__main__":
    ship(Record())
    while new := pin_choices(Record.as_shipped()):  # each choice lets more runs into the plans
        print(f"Pinned {new}")
        ship(Record())
