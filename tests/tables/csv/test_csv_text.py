"""A CSV file's quotes, backslashes and bytes give the text that was written, or an error."""

import pytest

from tests.samples import floats, load, read, save, write
from tests.tables.csv.test_csv_rows import HEADER, body, folder_of

LINES = body(300).splitlines(keepends=True)


def with_notes(notes, delimiter=","):
    rows = (
        [notes[n % len(notes)], f"{n * 37 % 101}.5", "no" if n % 5 else "yes"] for n in range(120)
    )
    return "".join(delimiter.join(row) + "\n" for row in [["note", "x", "label"], *rows])


@pytest.mark.parametrize(("first", "n_between"), [(0, 250), (20, 200), (100, 3), (100, 0)])
@pytest.mark.parametrize("chunked", [False, True])
def test_a_cell_that_swallows_rows_is_reported_at_its_line(
    cksmote, tiny_chunks, first, n_between, chunked
):
    if chunked:
        tiny_chunks()
    stop = first + n_between
    lines = [HEADER, *LINES[:first], '"Big,1.5,no\n', *LINES[first:stop], 'pipe 3",2.5,no\n']
    message = cksmote.fails("inspect", write("".join(lines + LINES[stop:])), "-l", "label")
    assert f"line {first + 2}: a quote opens here" in message


@pytest.mark.parametrize(
    "text",
    [
        "Dear Sir, or Madam, hello\nfirst, second, third\none, two, three\nyours, as ever, Al",
        "12 High St, Flat 2, Leeds\n4 Low Rd, Unit 7, York\nbye",
        "la, la, la\n" * 8,
    ],
)
def test_text_of_several_lines_is_one_cell(cksmote, text):
    cksmote.ok("ck-smote", write(with_notes([f'"{text}"', "plain"])), "-o", "out.parquet")
    assert load("out.parquet").note[:120].tolist() == [text, "plain"] * 60


@pytest.mark.parametrize("delimiter", ["\t", ","])
def test_a_cell_with_text_after_its_closing_quote_keeps_its_quotes(cksmote, delimiter):
    notes = ['"Hi" she said', '"a" or "b"', "plain"]
    cksmote.ok("ck-smote", write(with_notes(notes, delimiter)), "-o", "out.parquet")
    assert load("out.parquet").note[:3].tolist() == notes
    lines = cksmote.ok("ck-smote", "in.csv").out.decode().splitlines()
    assert {line.split(delimiter)[0] for line in lines[121:]} == set(notes)


def test_a_backslash_escapes_only_inside_quotes(cksmote):
    spelled = ['"say \\"hi\\" ok"', "CORP\\tom", "C:\\", '"a\\\\b, c"']
    cksmote.ok("ck-smote", write(with_notes(spelled)), "-o", "out.parquet")
    assert set(load("out.parquet").note) == {'say "hi" ok', "CORP\\tom", "C:\\", "a\\b, c"}
    lines = cksmote.ok("ck-smote", "in.csv").out.decode().splitlines()
    assert {line.rsplit(",", 2)[0] for line in lines[121:]} == set(spelled)


def test_a_quoted_path_may_end_in_a_backslash(cksmote):
    cksmote.ok("ck-smote", write(with_notes(['"C:\\dir\\"', '"b"'])), "-o", "out.parquet")
    assert set(load("out.parquet").note) == {"C:\\dir\\", "b"}


def accented(word, encoding, n_rows=60):
    return body(n_rows, word).encode(encoding)


@pytest.mark.parametrize("word", ["café", "Москва", "東京都"])
@pytest.mark.parametrize("line", [1, 2, 40])
def test_one_bad_byte_in_utf8_is_reported_at_its_line(cksmote, word, line):
    lines = (HEADER.encode() + accented(word, "utf-8")).splitlines(keepends=True)
    lines[line - 1] = b"\xe9" + lines[line - 1]
    message = cksmote.fails("inspect", write(b"".join(lines)))
    assert f"line {line}: the bytes are not utf-8" in message
    assert "--encoding" in message


@pytest.mark.parametrize(("n_utf8", "n_legacy"), [(60, 60), (1, 3000), (3000, 1)])
def test_rows_appended_in_another_encoding_are_reported(cksmote, n_utf8, n_legacy):
    utf8, legacy = accented("café", "utf-8", n_utf8), accented("crème", "cp1252", n_legacy)
    assert f"line {n_utf8 + 2}:" in cksmote.fails("inspect", write(HEADER.encode() + utf8 + legacy))
    assert "line 2:" in cksmote.fails("inspect", write(HEADER.encode() + legacy + utf8))


@pytest.mark.parametrize(
    ("word", "encoding"), [("crème", "cp1252"), ("Москва", "cp1251"), ("plain", "utf-16")]
)
def test_a_part_in_another_encoding_is_refused_by_name(cksmote, word, encoding):
    folder = folder_of(accented("café", "utf-8"), accented(word, encoding))
    assert "in/1.csv" in cksmote.fails("inspect", folder, "-l", "column3")


def test_parts_in_two_legacy_encodings_are_refused(cksmote):
    french = "".join(body(9, word) for word in ("crème brûlée ", "été à Genève ", "très déçu "))
    words = ("Нижний Новгород ", "Москва столица ", "очень хорошо ")
    folder = folder_of(
        (french + french.replace("è", "é").replace("û", "ù").title()).encode("cp1252"),
        "".join(body(9, word) for word in words).encode("cp1251"),
    )
    assert "--encoding" in cksmote.fails("inspect", folder, "-l", "column3")


@pytest.mark.parametrize(
    ("word", "encoding"),
    [("Москва", "cp1251"), ("北京市", "gbk"), ("서울", "cp949"), ("Αθήνα", "cp1253")],
)
def test_a_legacy_encoding_gives_its_text(cksmote, word, encoding):
    cksmote.ok("ck-smote", save(floats().assign(town=word), encoding=encoding), "-o", "out.parquet")
    assert set(load("out.parquet").town) == {word}
    assert word.encode(encoding) in read("in.csv")


@pytest.mark.parametrize(
    ("word", "encoding"), [("継続しています", "shift_jis"), ("Москва", "cp1251")]
)
def test_a_few_foreign_words_among_english_are_never_garbled(cksmote, word, encoding):
    english = "Paid by electronic check from month to month with no internet service " * 3
    save(floats().assign(note=english, town=word), encoding=encoding)
    result = cksmote("ck-smote", "in.csv", "-l", "label", "-o", "out.parquet")
    if result.code:
        assert "line 2: the text does not fit" in result.err
        cksmote.ok("ck-smote", "in.csv", "-l", "label", "-e", encoding, "-o", "out.parquet")
    assert set(load("out.parquet").town) == {word}


def test_swallowed_rows_of_text_and_a_class_not_seen_before_are_reported(cksmote):
    common = "".join(f"review {n * n},no\n" for n in range(40))
    rare = "".join(f"so bad {'!' * n},yes\n" for n in range(30))
    write(f'text,label\n{common}"Awful,yes\n{rare}said he",yes\n')
    assert "line 42: a quote opens here" in cksmote.fails("inspect", "in.csv")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize(
    ("spelled", "cell"),
    [
        ('"say \\"hi\\" ok"', 'say "hi" ok'),
        ('"say \\"hi\\", ok"', 'say "hi", ok'),
        ('"5\\""', '5"'),
        ('"C:\\dir\\"', "C:\\dir\\"),
    ],
)
def test_the_first_backslash_may_lie_far_down(cksmote, spelled, cell, encoding):
    text = f"{with_notes(['plain ' * 120])}{spelled},1.5,no\n"
    cksmote.ok("ck-smote", write(text.encode(encoding)), "-o", "out.parquet")
    assert load("out.parquet").note[120] == cell


def test_the_first_escape_may_lie_far_down_a_later_part(cksmote):
    folder = folder_of(HEADER + body(), f'{HEADER}{body(300)}"say \\"hi\\"",1.5,no\n')
    cksmote.ok("ck-smote", folder, "-o", "out.parquet")
    assert load("out.parquet").account[360] == 'say "hi"'


@pytest.mark.parametrize("n_earlier_rows", [0, 1000])
def test_a_backslash_before_a_doubled_quote_and_a_comma_is_text(cksmote, n_earlier_rows):
    rows = [f"{'plain ' * 20},{n % 7}.5,{'no' if n % 4 else 'yes'}\n" for n in range(1100)]
    rows.insert(n_earlier_rows, '"{""size"": ""5\\"", wide""}",1.5,no\n')
    cksmote.ok("ck-smote", write("note,amount,label\n" + "".join(rows)), "-o", "out.parquet")
    assert load("out.parquet").note[n_earlier_rows] == '{"size": "5\\", wide"}'
