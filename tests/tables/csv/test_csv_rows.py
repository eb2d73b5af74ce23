"""Every line of a CSV file is a data row, unless there is evidence against it and it is counted."""

import os
import shutil
from collections import Counter
from dataclasses import dataclass, field

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from tests.samples import load, read, write

HEADER = "account,amount,label\n"
WIDE_HEADER = "account,height,weight,label\n"


def body(n_rows=60, prefix="A", n_numbers=1):
    def line(n):
        numbers = [f"{(n * (37 + 4 * at)) % 101}.25" for at in range(n_numbers)]
        return ",".join([f"{prefix}{n}", *numbers, "no" if n % 4 else "yes"]) + "\n"

    return "".join(map(line, range(n_rows)))


def total_of(text, column=1):
    return sum(float(line.split(",")[column]) for line in text.splitlines())


def table_of(cksmote, text, *flags):
    return cksmote.inspect(write(text), *flags)["table"]


def names(table):
    return [column["name"] for column in table["columns"]]


def folder_of(*texts):
    shutil.rmtree("in", ignore_errors=True)
    os.mkdir("in")
    for number, text in enumerate(texts):
        write(text, f"in/{number}.csv")
    return "in"


@pytest.mark.parametrize(
    "first",
    ["Z1,pending,", "Z1,<0.5,YES", "Bob,unknown,rare", "Bob,n.d.,", "#7,withheld,", "Note:,tbd,"],
)
@pytest.mark.parametrize("flags", [[], ["--header"], ["--skip-lines", 0]])
def test_an_odd_first_row_is_data(cksmote, first, flags):
    table = table_of(cksmote, f"{HEADER}{first}\n{body()}", "-l", "label", *flags)
    assert (table["rows"], table["skipped"]) == (61, {})


@pytest.mark.parametrize(
    "first", ["Bob,pending,pending,rare", "Bob,n.d.,3.5,", "Bob,tall,,", "Bob,(5),(7),"]
)
def test_some_text_in_number_columns_does_not_make_a_units_row(cksmote, first):
    assert (
        table_of(cksmote, f"{WIDE_HEADER}{first}\n{body(n_numbers=2)}", "-l", "label")["rows"] == 61
    )


@pytest.mark.parametrize(
    "units",
    [
        ",cm,kg,",
        ",cm,cm,",
        ",-,-,",
        "-,cm,-,-",
        "Who,How tall,How heavy,Outcome",
        "(text),(cm),,(class)",
    ],
)
@pytest.mark.parametrize("flags", [[], ["-l", "label"]])
def test_a_units_row_is_counted(cksmote, units, flags):
    table = table_of(cksmote, f"{WIDE_HEADER}{units}\n{body(n_numbers=2)}", *flags)
    assert (table["rows"], table["skipped"]) == (60, {"units or description rows": 1})
    assert names(table) == ["account", "height", "weight", "label"]


@pytest.mark.parametrize(
    "first",
    ["Bob,1.5,2.5,rare", "Bob,900,1000,rare", "#1,,,yes", "Bob,,,", "Re:,3.5,4.5,no", "Z1,tbd,7,"],
)
@pytest.mark.parametrize("flags", [[], ["-l", "column4"]])
def test_the_first_row_of_a_headerless_file_is_data(cksmote, first, flags):
    table = table_of(cksmote, f"{first}\n{body(n_numbers=2)}", *flags)
    assert (table["rows"], table["dialect"]["header"], table["skipped"]) == (61, "none", {})


def test_a_first_row_is_data_if_its_words_recur_among_the_numbers(cksmote):
    rows = (
        f"Ann,unknown,unknown,rare\nA1,unknown,2.5,no\nA2,unknown,unknown,no\n{body(n_numbers=2)}"
    )
    table = table_of(cksmote, f"{rows}A3,1.5,unknown,no\n")
    assert (table["rows"], table["dialect"]["header"]) == (64, "none")


WORDS = "".join(f"{'abc'[n % 3]},{'no' if n % 4 else 'yes'}\n" for n in range(60))


@pytest.mark.parametrize(
    ("text", "flags", "is_doubtful"),
    [
        (f"z,maybe\n{WORDS}", [], True),
        (f"z,maybe\n{WORDS}", ["-l", "column2"], True),
        (f"Ann,tbd,tbd,rare\n{body(n_numbers=2)}", ["-l", "column4"], True),
        (f"z,maybe\n{WORDS}", ["-l", "maybe"], False),
        (f"z,maybe\n{WORDS}", ["--header"], False),
        (f"z,class\n{WORDS}", [], False),
        (f"who,amount,churn\n{body()}", [], False),
        (f"who,height,weight,churn\n{body(n_numbers=2)}", ["-l", "column4"], False),
        ("colour,size,bought\n" + "red,big,no\nblue,small,yes\nred,small,no\n" * 20, [], False),
        (
            "colour,size,bought\n" + "red,1,no\nblue,2,yes\nred,3,no\n" * 20,
            ["-l", "column3"],
            False,
        ),
        (f"user_id,maybe\n{WORDS}", [], False),
    ],
    ids=range(11),
)
def test_a_header_that_could_be_data_gets_a_warning(cksmote, text, flags, is_doubtful):
    warnings = cksmote.inspect(write(text), *flags)["warnings"]
    assert any("could be data" in warning for warning in warnings) == is_doubtful


@pytest.mark.parametrize(("debit", "total"), [("(5.00)", "310.00"), ("25.00-", "90.00-")])
def test_a_ledgers_totals_row_is_recognised(cksmote, debit, total):
    rows = f"A,{debit},yes\nB,10.25,no\nC,10.25,no\n" * 20
    table = table_of(cksmote, f"{HEADER}{rows}Total,{total},\n")
    assert (table["rows"], table["skipped"]) == (60, {"totals rows": 1})


def test_a_first_row_that_counts_up_is_data(cksmote):
    text = "1,2,3\n" + "".join(f"{n % 7},{n % 5},{2 + n % 2}\n" for n in range(60))
    assert table_of(cksmote, text)["rows"] == 61


def test_a_cut_off_first_row_is_reported_and_not_taken_for_a_header(cksmote):
    assert "line 1: 2 cells" in cksmote.fails("inspect", write("5.25,no\n" + body()))


@pytest.mark.parametrize("title", ["Report, March, final\n", "Report,March,final\n\n"])
def test_a_title_of_the_tables_width_is_not_the_header(cksmote, title):
    table = table_of(cksmote, title + HEADER + body())
    assert (names(table), table["rows"]) == (["account", "amount", "label"], 60)


@pytest.mark.parametrize("header", ["#id,amount,label\n", ""])
def test_an_odd_first_row_is_not_the_header(cksmote, header):
    first = "Bob,pending,rare\n" if header else "Z1,pending,\n"
    assert table_of(cksmote, header + first + body())["rows"] == 61


def test_a_blank_line_under_every_row_does_not_make_the_header_a_title(cksmote):
    text = f"{HEADER}Bob,pending,rare\n{body()}".replace("\n", "\r\r\n")
    assert table_of(cksmote, text)["rows"] == 61


def test_names_that_end_in_colons_are_a_header(cksmote):
    table = table_of(cksmote, "Name:,Age:,Class:\n" + body())
    assert (names(table), table["rows"]) == (["Name:", "Age:", "Class:"], 60)


@pytest.mark.parametrize("first", ["Export,,", "# a,b,c", "account,amount,label"])
def test_no_header_makes_every_full_line_data(cksmote, first):
    table = table_of(cksmote, f"A title\n{first}\n{body()}", "--no-header", "-l", "column3")
    assert (table["rows"], table["skipped"]) == (61, {"title lines": 1})


def test_header_takes_the_first_row_even_if_it_looks_like_data(cksmote):
    table = table_of(cksmote, body(), "--header", "-l", "column3")
    assert (table["rows"], names(table)[0]) == (59, "A0")


def test_skip_lines_says_where_the_table_starts(cksmote):
    table = table_of(cksmote, f'junk,"1\n\nExport,,\n{body()}', "--skip-lines", 2, "-l", "column3")
    assert (table["rows"], table["skipped"]) == (61, {"lines passed over by --skip-lines": 2})
    assert "line 1" in cksmote.fails(
        "inspect", write(f"Title\n{HEADER}{body()}"), "--skip-lines", 0
    )


@pytest.mark.parametrize("word", ["Total", "All accounts", ""])
def test_a_row_that_holds_the_sums_is_a_totals_row(cksmote, tiny_chunks, word):
    tiny_chunks(200)
    table = table_of(cksmote, f"{HEADER}{body()}{word},{total_of(body())},\n")
    assert (table["rows"], table["skipped"]) == (60, {"totals rows": 1})


def test_totals_may_be_rounded_and_spelled_with_separators(cksmote):
    rows = body().replace(",", ";").replace(".", ",")
    total = f"{total_of(body()):,.1f}".replace(",", " ").replace(".", ",")
    assert table_of(cksmote, f"a;b;label\n{rows}Summe;{total};\n")["skipped"] == {"totals rows": 1}


@pytest.mark.parametrize("last", ["Total,0.55,yes", "Total,0.55,", "Total,,", ",99999,"])
def test_a_last_row_without_the_sums_is_data(cksmote, last):
    table = table_of(cksmote, f"{HEADER}{body()}{last}\n", "-l", "label")
    assert (table["rows"], table["skipped"]) == (61, {})


def test_an_ordinary_last_row_costs_no_extra_pass(cksmote, monkeypatch):
    monkeypatch.delattr("cksmote_cli.tables.csv.totals.holds_sums")
    assert table_of(cksmote, HEADER + body())["rows"] == 60


def test_each_part_has_its_own_comments_units_and_totals(cksmote):
    a, b, c = (body(prefix=prefix) for prefix in "ABC")
    parts = [
        f"# export\n# v2\n{HEADER}(text),(EUR),(class)\n{a}",
        f"{HEADER}{b}Total,{total_of(b)},\n\n",
        f"Third part\n\n{HEADER}{c}Total,{total_of(a + b + c)},\n",
    ]
    table = cksmote.inspect(folder_of(*parts), "-l", "label")["table"]
    assert table["rows"] == 180
    assert table["skipped"] == {
        "comment lines": 2,
        "units or description rows": 1,
        "title lines": 1,
        "blank rows": 2,
        "headers of later parts": 2,
        "totals rows": 2,
    }


def test_comments_in_one_headerless_part_cost_the_others_no_row(cksmote):
    folder = folder_of("# export\n# v2\n" + body(), body(prefix="B"), body(1, "C"))
    assert cksmote.inspect(folder, "-l", "column3")["table"]["rows"] == 121


@pytest.mark.parametrize("empty", ["\n", HEADER])
def test_a_first_part_may_have_no_rows(cksmote, empty):
    assert cksmote.inspect(folder_of(empty, HEADER + body()), "-l", "label")["table"]["rows"] == 60


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (HEADER + body(), body()),
        (body(), HEADER + body()),
        (body(), body().replace(",", ";").replace(".", ",")),
        (body(), body().replace(",", ", ").replace("no", '"n, o"').replace("A", "'")[:-1] + ",1\n"),
    ],
)
def test_a_part_that_differs_is_refused_by_name(cksmote, first, second):
    assert "in/1.csv" in cksmote.fails("inspect", folder_of(first, second), "-l", "column3")


def test_escaped_quotes_in_one_part_only_are_read_rightly(cksmote):
    folder = folder_of(HEADER + body(), HEADER + '"say \\"hi\\" ok",1.5,no\n' + body(prefix="B"))
    cksmote.ok("ck-smote", folder, "-l", "label", "-o", "out.parquet")
    assert load("out.parquet").account[60] == 'say "hi" ok'


@dataclass
class Generated:
    """Lines of generated parts, with the accounts of the data rows and a count of the others."""

    parts: list = field(default_factory=list)
    accounts: list = field(default_factory=list)
    others: Counter = field(default_factory=Counter)
    n_breaks_in_cells: int = 0

    def add_others(self, reason, lines):
        self.parts[-1] += lines
        self.others[reason] += len(lines)

    def add_row(self, line, account):
        self.parts[-1].append(line)
        self.accounts.append(account)
        self.n_breaks_in_cells += line.count("\n")


BLANK_LINES = st.lists(st.sampled_from(["", "  ", ",,,", ","]), max_size=2) | st.just([""] * 40)
# Each is a line, and the account that it holds. Those of a headerless file's first row must
# leave some sign that they are no header.
ODD_ROWS = [
    ("Z1,<0.5,,YES", "Z1"),
    ("#9,1.5,2.5,no", "#9"),
    ("Total,1.5,2.5,no", "Total"),
    ("Re:,0.5,0.25,yes", "Re:"),
    ("Bob,,,", "Bob"),
    ('"a, ""b""",1.5,2.5,no', 'a, "b"'),
    ('"two\nlines",1.5,2.5,no', "two\nlines"),
    ('"Hi" she said,1.5,2.5,no', '"Hi" she said'),
    ('5" nail,1.5,2.5,no', '5" nail'),
]
ODD_ROWS_UNDER_A_HEADER = [*ODD_ROWS, ("Ann,pending,,", "Ann"), ("Ann,tbd,tbd,rare", "Ann")]


@st.composite
def generated_parts(draw):
    made, has_header = Generated(), draw(st.booleans())
    odd_rows = st.sampled_from(ODD_ROWS_UNDER_A_HEADER if has_header else ODD_ROWS)
    for prefix in "ABC"[: draw(st.integers(1, 3))]:
        made.parts.append([])
        titles = ["Churn export", "Churn export,,,", "Exported:,2024-01-31"]
        made.add_others("title lines", draw(st.lists(st.sampled_from(titles), max_size=2)))
        comments = ["# by hand", "# one, two", "# it's a, b, c, d, e"]
        made.add_others("comment lines", draw(st.lists(st.sampled_from(comments), max_size=2)))
        made.add_others("blank rows", draw(BLANK_LINES))
        if has_header:
            made.add_others(
                "header" if prefix == "A" else "headers of later parts", [WIDE_HEADER[:-1]]
            )
            units = st.sampled_from([",cm,kg,", "(id),(cm),(kg),(class)", "Who,Tall,Heavy,What"])
            made.add_others("units or description rows", draw(st.lists(units, max_size=1)))
        lines = body(draw(st.integers(24, 40)), prefix, 2).splitlines()
        odd_places = draw(st.sets(st.sampled_from([0, 1, 12, len(lines) - 1])))
        rows = [
            draw(odd_rows) if at in odd_places else (line, line.split(",")[0])
            for at, line in enumerate(lines)
        ]
        gap = draw(st.integers(1, len(rows) - 1))
        for at, (line, account) in enumerate(rows):
            if at == gap:
                made.add_others("blank rows", draw(BLANK_LINES))
                if has_header and draw(st.booleans()):
                    made.add_others("repeated headers", [WIDE_HEADER[:-1]])
            made.add_row(line, account)
        if draw(st.booleans()):
            heights = (line.split(",")[-3] for line, _ in rows)
            total = sum(float(cell) for cell in heights if cell[:1].isdigit())
            made.add_others("totals rows", [f"Total,{total},,"])
        made.add_others("blank rows", draw(BLANK_LINES))
    return made, has_header


@settings(max_examples=80, phases=[Phase.generate])
@given(generated_parts(), st.sampled_from(["\n", "\r\n", "\r"]), st.sampled_from([150, 1 << 20]))
def test_every_line_is_a_row_of_the_output_or_counted(cksmote, tiny_chunks, drawn, end, size):
    made, has_header = drawn
    tiny_chunks(size)
    folder = folder_of(*(end.join(lines) + end for lines in made.parts))
    label = "label" if has_header else "column4"
    flags = ["-l", label, "--carry", "column1", "--ratio", 0.01, "-o", "out.parquet"]
    table = cksmote.report("kmeans-smote", folder, *flags)["table"]

    assert load("out.parquet").iloc[: table["rows"], 0].tolist() == made.accounts
    assert table["skipped"] == made.others - Counter(header=1)
    n_lines = sum(len(read(f"in/{name}").splitlines()) for name in os.listdir("in"))
    n_data_lines = table["rows"] + made.n_breaks_in_cells
    assert n_lines == has_header + n_data_lines + sum(table["skipped"].values())
