"""`make record`: bring the package's results into line with the plans, from the user's own."""

from helpers.experiments.pinning import pin_choices
from helpers.experiments.plans import planned_runs
from helpers.experiments.record import Record


def ship(record: Record) -> None:
    """Copy the results of all runs that are in a plan now."""
    print(f"Copied {record.ship(planned_runs())} results from {record.own} to {record.shipped}")


if __name__ == "__main__":
    ship(Record())
    while new := pin_choices(Record.as_shipped()):  # each choice lets more runs into the plans
        print(f"Pinned {new}")
        ship(Record())
    if retired := Record().retire(planned_runs()):
        print(f"Retired {retired} of the package's results, which no plan asks for")
