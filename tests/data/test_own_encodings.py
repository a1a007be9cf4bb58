"""Text is read as it was written, or refused."""

import pytest

from helpers.data.own import read_labelled, read_texts
from helpers.errors import DataError
from tests.data.own_samples import ROWS, as_csv, refusal, rows_of, texts_of, written

SENTENCES = {
    "ru": ["Этот чайник работает отлично", "Лампа сломалась на второй день"],
    "zh": ["这个水壶质量很好我很满意", "这个台灯第二天就坏了"],
    "tw": ["這個水壺品質很好我很滿意", "這個檯燈第二天就壞了"],
    "ja": ["このやかんはとても使いやすいです", "ランプは二日目に壊れてしまいました"],
    "ko": ["이 주전자는 정말 사용하기 좋습니다", "램프가 이틀 만에 고장이 났습니다"],
    "el": ["Αυτός ο βραστήρας λειτουργεί πολύ καλά", "Η λάμπα χάλασε τη δεύτερη μέρα"],
    "pl": ["Ten czajnik działa naprawdę świetnie", "Lampa zepsuła się już następnego dnia"],
    "fr": ["Cette bouilloire est très réussie", "La lampe a cessé de fonctionner dès le début"],
    "de": ["Der Wasserkocher ist schön und groß", "Die Lampe ist für den Preis zu dünn"],
}


def rows_in(language, count=20):
    return [(f"{SENTENCES[language][i % 2]} {i}kg", "ab"[i % 2]) for i in range(count)]


@pytest.mark.parametrize(
    ("language", "encoding"),
    [
        ("ru", "cp1251"),
        ("ru", "koi8-r"),
        ("zh", "gbk"),
        ("tw", "big5"),
        ("ja", "shift-jis"),
        ("ja", "euc-jp"),
        ("ko", "euc-kr"),
        ("el", "cp1253"),
        ("pl", "cp1250"),
        ("fr", "mac-roman"),
        ("de", "cp1252"),
    ],
)
def test_an_old_encoding_is_guessed_and_that_is_said(tmp_path, language, encoding):
    path = written(tmp_path, as_csv(rows := rows_in(language)).encode(encoding))
    guessed, told = read_labelled(path), read_labelled(path, encoding=encoding)
    assert rows_of(guessed) == rows_of(told) == rows
    assert "--encoding" in guessed.warnings[0]
    assert next(word for word in rows[0][0].split() if not word.isascii()) in guessed.warnings[0]
    assert told.warnings == ()


@pytest.mark.parametrize("language", ["ru", "zh", "de"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_unicode_needs_no_warning(tmp_path, language, encoding):
    data = read_labelled(written(tmp_path, as_csv(rows_in(language)).encode(encoding)))
    assert (rows_of(data), data.warnings) == (rows_in(language), ())


@pytest.mark.parametrize(
    "text", ["é", "好", "5 €", "a +AGE- b ~{<:~}", '<meta charset="koi8-r"> é']
)
@pytest.mark.parametrize("before", [0, 30_000])
def test_utf8_however_short_or_late(tmp_path, text, before):
    path = written(tmp_path, "A plain line\n" * before + text, "texts.txt")
    assert texts_of(path)[1:] == (["A plain line"] * before + [text], [])


@pytest.mark.parametrize("word", ["café", "it’s", "£5", "“good”", "Müller"])
@pytest.mark.parametrize("copies", [1, 200])
def test_one_accent_in_windows_1252(tmp_path, word, copies):
    rows = [*ROWS * copies, (f"The {word} was fine.", "pos")]
    assert rows_of(read_labelled(written(tmp_path, as_csv(rows).encode("cp1252")))) == rows


@pytest.mark.parametrize("language", SENTENCES)
@pytest.mark.parametrize("before", [0, 20])
def test_a_stray_byte_in_utf8_is_refused_with_its_line(tmp_path, language, before):
    lines = as_csv(rows_in(language)).encode().splitlines()
    lines.insert(before + 1, b"caf\xe9 au lait,a")
    message = refusal(written(tmp_path, b"\n".join(lines)))
    assert f"line {before + 2}," in message
    assert "--encoding" in message


def test_a_late_bad_byte_is_refused_before_any_text_is_answered(tmp_path):
    path = written(tmp_path, "très bien\n".encode() * 30_000 + b"\xff", "texts.txt")
    with pytest.raises(DataError, match="line 30001,"):
        read_texts(path)


def test_a_line_that_is_utf8_by_chance_decides_nothing(tmp_path):
    rows = [*rows_in("zh", 40), ("未知", "a")]
    assert "未知".encode("gbk").decode() == "δ֪"
    assert rows_of(read_labelled(written(tmp_path, as_csv(rows).encode("gbk")))) == rows


def test_an_unsure_guess_is_refused(tmp_path):
    path = written(tmp_path, b"1,\xf7\xb3\xd9\xa4\xfe\xc1\n2,\xdf\xa6\xb8\xf8\xd7\xaf\n")
    assert "encoding cannot be told" in refusal(path)


@pytest.mark.parametrize(
    ("encoding", "cause"),
    [("utf-8", "line 2,"), ("utf-16", "not valid"), ("klingon", "unknown"), ("hex", "unknown")],
)
def test_a_wrong_encoding_is_refused(tmp_path, encoding, cause):
    path = written(tmp_path, as_csv(rows_in("ru")).encode("cp1251"))
    assert cause in refusal(path, encoding=encoding)
