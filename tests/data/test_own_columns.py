"""The text is the columns that were meant, and whatever is not read is said."""

import pandas as pd
import pytest

from helpers.data.own import read_labelled, read_texts
from helpers.errors import DataError
from tests.data.own_samples import LABELS, ROWS, TEXTS, as_csv, refusal, rows_of, texts_of, written

TITLES = [f"Review number {i}" for i in range(len(TEXTS))]
JOINED = [f"{title} {text}" for title, text in zip(TITLES, TEXTS, strict=True)]


def table(first="title", second="body"):
    return pd.DataFrame({first: TITLES, second: TEXTS, "label": LABELS})


@pytest.mark.parametrize("text", ["title+body", "1+2", "Title + 2"])
def test_joined_columns_are_joined_again_for_a_model(tmp_path, text):
    table().to_csv(path := tmp_path / "a.csv", index=False)
    data = read_labelled(path, text=text)
    assert rows_of(data) == list(zip(JOINED, LABELS, strict=True))
    assert (data.text_columns, data.warnings) == (("title+body",), ())
    path = written(tmp_path, "id,Body,title\n1,It broke.,Bad\n2,It works.,\n")
    found = texts_of(path, usual=data.text_columns)
    assert found == (["title+Body"], ["Bad It broke.", "It works."], [])
    _, _, (warning,) = texts_of(table()[["body"]], usual=data.text_columns)
    assert "'title+body', but only 'body'" in warning


def test_a_real_name_with_a_plus_wins():
    frame = table("a", "b").assign(**{"a+b": "Both", "c++": "Code"})
    assert texts_of(frame, "a+b")[1][0] == "Both"
    assert texts_of(frame, "c+++b+a")[1][0] == f"Code {TEXTS[0]} {TITLES[0]}"
    assert "no column 'd'" in refusal(frame, text="a+d")
    assert "both the text and the label" in refusal(frame, text="a+label", label="label")


def test_two_named_columns_are_a_pair_and_the_join_is_offered():
    data = read_labelled(table(), text=["title", "body"])
    assert data.examples.texts[0] == (TITLES[0], TEXTS[0])
    assert "--text title+body" in data.warnings[0]
    for names in (["sentence1", "sentence2"], ["premise", "hypothesis"], ["句子1", "句子2"]):
        assert read_labelled(table(*names), text=names).warnings == ()


@pytest.mark.parametrize(
    "names", [("title", "body"), ("comment", "customer_said"), ("标题", "内容")]
)
def test_two_columns_of_text_are_ambiguous(names):
    assert f"--text {'+'.join(names)}," in refusal(table(*names))


@pytest.mark.parametrize("names", [("title", "text"), ("heading", "review")])
def test_text_that_is_not_read_is_named(names):
    data = read_labelled(table(*names).assign(shop=["New York", "Los Angeles"] * 12))
    assert rows_of(data) == ROWS
    assert f"--text {'+'.join(names)}." in data.warnings[0]


@pytest.mark.parametrize("header", [[], ["text"]])
@pytest.mark.parametrize("mark", [",", ";"])
def test_sentences_are_not_cut_at_their_commas(tmp_path, header, mark):
    texts = [f"{text[:-1]}{mark} {word}" for text, word in zip(TEXTS, LABELS, strict=True)]
    _, found, (warning,) = texts_of(written(tmp_path, "\n".join(header + texts)))
    assert found == texts
    assert "one text" in warning


def test_a_table_is_still_cut_and_a_doubt_is_named(tmp_path):
    spaced = as_csv([(i, f" {text}") for i, text in enumerate(TEXTS)], "id, text")
    assert texts_of(written(tmp_path, spaced)) == (["text"], TEXTS, [])
    _, found, (warning,) = texts_of(written(tmp_path, as_csv(ROWS, "")))
    assert found == TEXTS
    assert "not 'column 2'" in warning


@pytest.mark.parametrize("word", ["Question", "text", "Feedback"])
@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
def test_a_later_line_is_no_header(tmp_path, word, name):
    texts = ["Where is my parcel", "Cancel my order", word, "Thanks"]
    path = written(tmp_path, "\n".join(texts), name)
    assert texts_of(path, usual=["text"])[1:] == (texts, [])


def test_a_known_word_in_a_text_makes_no_header(tmp_path):
    texts = ["Question, where is my order", "Hi, I have a question", "Thanks, goodbye"]
    assert texts_of(written(tmp_path, "\n".join(texts)))[1] == texts
    texts = ["Where is it", "I have a question", "Cancel it"]
    lines = [f"a{i}\t{text}" for i, text in enumerate(texts)]
    assert texts_of(written(tmp_path, "\n".join(lines), "a.txt"))[1] == texts


def test_a_first_line_that_is_taken_for_a_header_is_said(tmp_path):
    found = texts_of(written(tmp_path, "Question\nCancel my order\n", "a.txt"))
    assert found[1:] == (
        ["Cancel my order"],
        ["Left out, as the header ('Question'): 1 row (line 1)."],
    )


def test_an_empty_record_keeps_its_place(tmp_path):
    _, _, rows = read_texts(written(tmp_path, '["Good", "", null]', "a.json"))
    assert list(rows) == [(1, ("Good",)), (2, ("",)), (3, ("",))]


@pytest.mark.parametrize("code", ["\x1b[2J", "\x07", "\x9b31m", "\u202e"])
def test_no_control_character_reaches_a_message(tmp_path, code):
    frame = table(f"title{code}", f"text{code}").assign(label=[f"{y}{code}" for y in LABELS])
    frame[f"text{code}"] += code
    frame.to_csv(path := tmp_path / f"a{code}.csv", index=False)
    data = read_labelled(path, text=2)
    assert data.warnings
    assert (repr(data).replace("\n", "") + data.name).isprintable()
    for options in ({"text": code}, {"label": 1}, {"encoding": code}):
        refusal(path, **options)  # which checks the message
    frame.map(ascii).rename(columns=ascii).to_excel(tmp_path / "a.xlsx")
    refusal(tmp_path / "a.xlsx", sheet=code)


@pytest.mark.parametrize("name", ["a.txt", "a.dat", "a"])
@pytest.mark.parametrize("form", ["{0};{1}", "{1},{0}", '"{1}"|"{0}"', "{1}, {0}"])
@pytest.mark.parametrize("title", ["", "Export of March\n"])
def test_a_header_proves_a_table_under_any_name(tmp_path, name, form, title):
    lines = [form.format(*row) for row in [("said", "mood"), *ROWS]]
    path = written(tmp_path, title + "\n".join(lines), name)
    assert texts_of(path, usual=["said"])[:2] == texts_of(path, "said")[:2] == (["said"], TEXTS)


def test_other_proofs_of_a_table(tmp_path):
    assert texts_of(written(tmp_path, as_csv(enumerate(TEXTS), ""), "a.txt"), 2)[1] == TEXTS
    path = written(tmp_path, 'text\n"Good, and\ncheap"\n"Bad, sadly"', "a.txt")
    assert texts_of(path, usual=["text"])[1] == ["Good, and\ncheap", "Bad, sadly"]
    with pytest.raises(DataError, match="line 3, has 3 cells"):
        texts_of(written(tmp_path, "id,text\n1,Good\n2,Bad, sadly\n", "a.txt"))
    texts = ["Question, please", "Cancel it", "Thanks"]
    assert texts_of(written(tmp_path, "\n".join(texts), "a.txt"), usual=["text"])[1] == texts


def test_no_column_stands_in_for_the_usual_one_in_silence():
    people = {"name": ["Ann Lee", "Bo Ek", "Cy Orr"]}
    with pytest.raises(DataError, match=r"no column 'text'.* could be in 'name', 'msg'"):
        texts_of(pd.DataFrame(people | {"msg": ["great", "poor", "fine"]}), usual=["text"])
    for name, texts in {"msg": TEXTS[:3], "review": ["great", "poor", "fine"]}.items():
        frame = pd.DataFrame({"city": ["Leeds", "York", "Hull"], name: texts})
        names, _, (warning,) = texts_of(frame, usual=["text"])
        assert names == [name]
        assert f"'{name}' was read, and not 'city'" in warning
    frame = pd.DataFrame({"id": ["a", "b", "c"], "msg": TEXTS[:3], "label": LABELS[:3]})
    assert texts_of(frame, usual=["text"]) == (["msg"], TEXTS[:3], [])


@pytest.mark.parametrize("first", ["Wrong class,other", "Not for me,other", "Bad review,spam"])
def test_a_header_that_may_be_a_row_is_said(tmp_path, first):
    (warning,) = read_labelled(path := written(tmp_path, as_csv(ROWS, first))).warnings
    assert warning.startswith("Left out, as the header")
    assert read_labelled(path, label=first.split(",")[1]).warnings == ()


@pytest.mark.parametrize("header", ["Review Text,mood", "What they said,label", "Kommentar,Laune"])
def test_a_plain_header_needs_no_warning(tmp_path, header):
    assert read_labelled(written(tmp_path, as_csv(ROWS, header))).warnings == ()
