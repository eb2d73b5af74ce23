import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from cksmote_cli.pipeline.split.hashing import hash_values, number_by_appearance


@given(st.lists(st.text("xy\0", min_size=1, max_size=20), min_size=1))
def test_words_share_a_hash_exactly_if_they_are_equal_whatever_their_neighbours(words):
    hashes = hash_values(pa.array(["before", *words]).slice(1)).hashes.tolist()
    assert hashes == [hash_values(pa.array([word])).hashes[0] for word in words]
    assert len(set(hashes)) == len(set(words))


def test_ids_that_differ_in_a_few_digits_do_not_collide():
    ids = pa.array([f"customer{a:08}{b:08}" for a in range(300) for b in range(300)])
    assert len(set(hash_values(ids).hashes.tolist())) == len(ids)


def test_keys_are_numbered_in_the_order_of_their_first_appearance():
    assert number_by_appearance(np.array([9, -4, 9, 7, -4])).tolist() == [0, 1, 0, 2, 1]
