"""Formats that are not read are refused by name, with advice that works."""

import base64
import gzip
import shlex
import tarfile

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyarrow.parquet import encryption
from sklearn.datasets import dump_svmlight_file

from tests.samples import floats, load, read, save, write

TABLE = floats().assign(label=lambda table: (table.label == "c1").astype(int))


def follow_advice(message, name):
    """Run the Python command that the message ends with, and return the table that it makes."""
    program, flag, code = shlex.split(message.splitlines()[-1].replace("FILE", name))
    assert (program, flag) == ("python", "-c")
    exec(code, {})
    return load("table.parquet")


@pytest.mark.parametrize(("lines", "name"), [(True, "is JSON Lines."), (False, "is JSON.")])
def test_json_is_named_and_the_advice_converts_it(cksmote, lines, name):
    table = TABLE.assign(code="007")
    table.to_json("in.txt", orient="records", lines=lines)
    message = cksmote.fails("ck-smote", "in.txt")
    assert name in message
    pd.testing.assert_frame_equal(follow_advice(message, "in.txt"), table, check_dtype=False)


def test_libsvm_is_named_and_the_advice_converts_it(cksmote):
    features = TABLE.drop(columns="label").clip(lower=0).to_numpy()
    dump_svmlight_file(features, TABLE.label, "in.txt", zero_based=False, comment="made here")
    message = cksmote.fails("ck-smote", "in.txt")
    assert "LIBSVM" in message
    assert follow_advice(message, "in.txt").iloc[:, :3].to_numpy() == pytest.approx(features)
    assert cksmote.inspect("table.parquet")["table"]["rows"] == 240


def test_a_compressed_file_and_a_very_long_line_are_named_too(cksmote):
    line = b'{"text": "' + b"a" * 400_000 + b'"}\n'
    assert "JSON Lines" in cksmote.fails("inspect", write(gzip.compress(line * 2), "in.gz"))


def test_a_tar_archive_is_named(cksmote):
    with tarfile.open("in.tar.gz", "w:gz") as archive:
        archive.add(save(TABLE))
    assert "tar archive" in cksmote.fails("inspect", "in.tar.gz")


@pytest.mark.parametrize(
    "row", ['{{"n": {n}}}\t{n}.5\t{label}', "{label} 08:{n} 09:{n}", "{label},1:{n},2:{n}"]
)
def test_a_csv_file_with_such_cells_is_still_read(cksmote, row):
    text = "".join(row.format(n=n, label=int(n < 20)) + "\n" for n in range(10, 60))
    assert cksmote.inspect(write(text), "--no-header")["table"]["rows"] == 50


def test_a_column_named_parent_is_not_encrypted_parquet(cksmote):
    assert "PARENT" in cksmote.roles(save(TABLE.rename(columns={"f0": "PARENT"})))


class PlainKeys(encryption.KmsClient):
    def __init__(self, _):
        super().__init__()

    def wrap_key(self, key, _):
        return base64.b64encode(key)


@pytest.mark.parametrize(("plain_footer", "column"), [(False, "f0"), (True, "f0"), (True, "f2")])
def test_encrypted_parquet_is_named(cksmote, plain_footer, column):
    settings = encryption.EncryptionConfiguration(
        footer_key="footer", column_keys={"key": [column]}, plaintext_footer=plain_footer
    )
    properties = encryption.CryptoFactory(PlainKeys).file_encryption_properties(
        encryption.KmsConnectionConfig(), settings
    )
    pq.write_table(pa.Table.from_pandas(TABLE), "in.parquet", encryption_properties=properties)
    assert read("in.parquet").startswith(b"PAR1" if plain_footer else b"PARE")
    result = cksmote.process("inspect", "in.parquet")  # apart, as Arrow may abort the process
    assert (result.returncode, b"an encrypted Parquet file" in result.stderr) == (1, True)
