from helpers.text_table import text_table


def test_columns_line_up_even_where_characters_are_wide():
    rows = [("日本", 1), ("abcdef", 22.5)]
    assert text_table(["name", "n"], rows) == "name    n\n日本    1\nabcdef  22.5"


def test_a_cell_is_never_markup_and_never_cut(monkeypatch):
    for variable, value in {"COLUMNS": "20", "FORCE_COLOR": "1", "TERM": "dumb"}.items():
        monkeypatch.setenv(variable, value)
    cells = ["[bold]a[/bold]", "[/x]", ":smile:", "word " * 100 + "end"]
    assert text_table(cells, [cells]).splitlines() == ["  ".join(cells)] * 2
