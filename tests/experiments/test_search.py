import pytest

from helpers.errors import DivergedError, SettingError
from helpers.experiments.search import REPORT_SPACE, read_space, search


@pytest.fixture
def space_of(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "space.csv").write_bytes(text.encode(encoding))
        return read_space(tmp_path / "space.csv")

    return read


def fit(settings, report):
    """Larger rates do better, until they diverge."""
    if settings["rate"] > 0.1:
        raise DivergedError("The loss became nan.")
    for epoch in range(3):
        report(settings["rate"] * (1 + epoch))


def test_the_reports_space_has_its_280_settings():
    sizes = {name: len(values.choices) for name, values in read_space(REPORT_SPACE).items()}
    assert sizes == {"rate": 7, "momentum": 2, "sigma": 4, "epsilon": 5}


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Name;Values\r\nRate; 1e-5..1e-3\r\n\r\nepochs;2;3\r\n", "utf-8-sig"),
        ('rate\t1e-5 .. 1e-3\repochs\t"2, 3"', "utf-16"),
    ],
)
def test_a_spreadsheets_export_reads_like_the_clean_file(space_of, text, encoding):
    assert space_of(text, encoding) == space_of("name,values\nrate,1e-5..1e-3\nepochs,2 3\n")


@pytest.mark.parametrize(
    ("text", "choices"),
    [
        ('"teacher_weight",0,1', (0, 1)),
        ("weight_decay;0,0.01", (0, 0.01)),
        ("rate;1e-5,1e-4", (1e-5, 1e-4)),
        ("epochs;2,3", (2, 3)),
    ],
)
def test_a_comma_that_cannot_be_a_decimal_one_separates_choices(space_of, text, choices):
    (values,) = space_of(text).values()
    assert values.choices == choices


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,values\nlr,0.1", "line 2: Unknown setting 'lr'. Choose from: batch_size"),
        ("rate,", "rate has no values"),
        ("rate,1e-3..1e-5", "is empty"),
        ("rate,1e-3..", "is empty"),
        ("rate,fast", "takes numbers"),
        ("rate,nan", "cannot be nan"),
        ("epochs,1.5", "whole numbers"),
        ("epsilon,-1 1", "epsilon cannot be -1"),
        ("rate,1\nrate,2", "given twice"),
        ("epochs;2\nrate;0,001", "line 2: Write 0,001 with a decimal point"),
        ("weight_decay\t0 0,01", "decimal point"),
        ('rate,"1,00E-05"', "decimal point"),
        ("", "names no setting"),
    ],
)
def test_a_bad_space_is_explained(space_of, text, message):
    with pytest.raises(SettingError, match=message):
        space_of(text)


def test_a_file_that_is_missing_or_no_text_is_explained(tmp_path):
    with pytest.raises(SettingError, match="No such file"):
        read_space(tmp_path / "space.csv")
    (tmp_path / "space.csv").write_bytes(bytes(range(256)) * 4)
    with pytest.raises(SettingError, match="Save it as UTF-8 CSV"):
        read_space(tmp_path / "space.csv")


def test_poor_trials_stop_early_and_diverged_ones_fail_without_ending_the_search(space_of):
    found = search(fit, space_of("rate,1e-4..1"), trials=30)
    by_state = {
        state: [trial for trial in found.trials if trial["state"] == state]
        for state in ("finished", "stopped", "failed")
    }
    assert len(found.trials) == 30
    assert all(by_state.values())
    assert all(len(trial["scores"]) < 3 for trial in by_state["stopped"])
    assert all(trial["settings"]["rate"] > 0.1 for trial in by_state["failed"])
    assert found.best["rate"] == max(trial["settings"]["rate"] for trial in by_state["finished"])
    with pytest.raises(DivergedError, match="Every trial diverged"):
        search(fit, space_of("rate,1 2"), trials=2)


def test_an_interrupted_search_repeats_nothing_and_ends_the_same(space_of, tmp_path):
    space, journal, tried = space_of("rate,1e-4..1"), tmp_path / "new" / "trials", []

    def interrupted_once(settings, report):
        tried.append(settings)
        if len(tried) == 6:
            raise KeyboardInterrupt
        fit(settings, report)

    with pytest.raises(KeyboardInterrupt):
        search(interrupted_once, space, 10, journal=journal)
    assert search(interrupted_once, space, 10, journal=journal) == search(fit, space, 10)
    assert len(tried) == 11
    with pytest.raises(SettingError, match="another space"):
        search(fit, space_of("rate,1e-3..1"), 10, journal=journal)


def test_a_journal_needs_no_right_to_make_symbolic_links(space_of, tmp_path, monkeypatch):
    def as_on_windows(*arguments, **options):
        raise OSError("A required privilege is not held by the client")

    monkeypatch.setattr("os.symlink", as_on_windows)
    space = space_of("rate,1e-4..1e-2")
    assert search(fit, space, 2, journal=tmp_path / "trials") == search(fit, space, 2)
