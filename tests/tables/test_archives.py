"""A zip archive with one table in it is read like that table."""

import zipfile

import pytest

from tests.samples import floats, read, save, write


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile("archive.zip", "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return "archive.zip"


@pytest.mark.parametrize("name", ["in.csv", "in.parquet", "in.csv.gz", "in.txt"])
def test_the_table_in_a_zip_gives_the_same_output(cksmote, name):
    members = {f"data/{name}": read(save(floats(), name)), f"__MACOSX/data/._{name}": b"\0\5"}
    archive = zipped({"data/": b"", "README.txt": b"About", ".DS_Store": b"\0"} | members)
    assert cksmote.ok("ck-smote", archive).out == cksmote.ok("ck-smote", name).out


def test_the_report_names_the_files_that_were_not_read(cksmote):
    archive = zipped({"iris.data": read(save(floats())), "iris.names": b"About", "Index": b"2"})
    note = "Read 'iris.data' from archive.zip, and not 'iris.names', 'Index'."
    assert note in cksmote.inspect(archive)["notes"]


def test_an_error_names_the_file_in_the_archive(cksmote):
    archive = zipped({"a\x1b.csv": read(save(floats())) + b"1,2\n"})
    assert r"archive.zip/a\x1b.csv, line 242" in cksmote.fails("inspect", archive)


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["train.csv", "test.csv", "README.md"], "may be tables: 'train.csv', 'test.csv'. Unpack"),
        ([f"{n}.txt" for n in range(12)], "'9.txt' and 2 more"),
        (["README.md"], "no table"),
        (["[Content_Types].xml", "xl/workbook.xml"], "Excel workbook"),
        (["content.xml", "META-INF/manifest.xml"], "OpenDocument"),
    ],
)
def test_an_archive_without_exactly_one_table_is_refused(cksmote, names, message):
    assert message in cksmote.fails("inspect", zipped(dict.fromkeys(names, "a,b\n1,2\n")))


@pytest.mark.parametrize(
    ("offset", "value", "message"),
    [(8, 1, "password"), (10, 9, "Unpack it first"), (16, 0, "damaged")],
    ids=["encrypted", "Deflate64", "checksum"],
)
def test_an_archive_that_cannot_be_unpacked_says_why(cksmote, offset, value, message):
    data = bytearray(read(zipped({"in.csv": read(save(floats()))})))
    data[data.rindex(b"PK\x01\x02") + offset] = value  # in the file's entry in the directory
    assert message in cksmote.fails("ck-smote", write(bytes(data), "archive.zip"))


def test_half_a_download_is_refused(cksmote):
    data = read(zipped({"in.csv": read(save(floats()))}))
    assert "cut short" in cksmote.fails("ck-smote", write(data[:3000], "archive.zip"))
