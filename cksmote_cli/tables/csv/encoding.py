"""Choose the encoding of a CSV table: chardet's guess, provided that the bytes fit it."""

import codecs
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice

from cksmote_cli.errors import DataError
from cksmote_cli.mapper import Mapper
from cksmote_cli.tables.csv.dialect import Dialect, codec_for
from cksmote_cli.tables.csv.lines import error_at
from cksmote_cli.tables.input_file import InputFile

_SCAN_BYTES = 1 << 20
# chardet's guess settles well before this much text.
_SAMPLE_BYTES = 1 << 16
_SAMPLE_LINES = 1000
# Below this many bytes outside ASCII, a part's own guess is too weak to contradict the others'.
_MIN_BYTES_TO_DISAGREE = 24
_ASCII = bytes(range(128))
# UTF-16 and UTF-32 put zero bytes between the letters, and cannot be split into lines as bytes.
_WIDE_CHARACTERS = re.compile(rb"\xff\xfe|\xfe\xff|.{0,256}?\0[^\0]?\0[^\0]?\0", re.DOTALL)
# Most of a table is numbers, which say nothing of its language and drown what does.
_NUMBERS_AND_SEPARATORS = re.compile(rb'(?<![\x80-\xff])[-0-9.,;:"\t]+')
# Text in a legacy encoding is valid UTF-8 here and there by chance: a third of Chinese is.
_MIN_UTF8_SHARE = 0.8
# A one-byte encoding all but never spells a UTF-8 accent, dash or word among valid neighbours.
_UTF8_TEXT = re.compile("(?<!\ufffd)(?:[\u00a0-\u017f\u2010-\u20bf]|[^\0-\x7f\ufffd]{3})(?!\ufffd)")
# Latin scripts have an accent here and there. Others have whole words outside ASCII.
_LATIN_ENCODINGS = {"cp1250", "cp1252", "cp1254", "cp1257", "cp1258", "iso8859-1", "iso8859-2"}
_RUN_OUTSIDE_ASCII = re.compile(rb"[\x80-\xff]+")
_FOREIGN_WORD_BYTES = 4


@dataclass(frozen=True)
class _Guess:
    """What one file says of its encoding. `sample` is empty for plain ASCII, which says nothing."""

    file: InputFile
    encoding: str
    sample: bytes

    @property
    def n_non_ascii_bytes(self) -> int:
        return len(self.sample.translate(None, _ASCII))

    @property
    def is_wide(self) -> bool:
        """Whether the encoding is UTF-16 or UTF-32."""
        return len("\n".encode(self.encoding)) > 1


def choose_encoding(files: Sequence[InputFile], given: str | None, mapper: Mapper) -> str:
    """Return the one codec in which all the files are read. Parts that disagree are refused.

    Decoding is strict, so a line that does not fit the codec is reported when it is read.
    """
    if given:
        return codec_for(given, files[0].read(0, len(codecs.BOM_UTF32)))
    guesses = list(mapper(_guess, files))
    # UTF-8 cannot be mistaken, so it wins, and a part in another encoding fails at its line.
    best = max(
        guesses,
        key=lambda guess: (
            bool(guess.sample) and guess.encoding == "utf-8",
            guess.n_non_ascii_bytes,
        ),
    )
    for guess in guesses:
        if _disagree(guess, best):
            raise DataError(
                f"{guess.file.name} seems to be {guess.encoding} and {best.file.name} "
                f"{best.encoding}. Save all parts in one encoding, or name it with --encoding."
            )
    return best.encoding


def _disagree(guess: _Guess, best: _Guess) -> bool:
    """Return whether a part would be garbled if it were read in the best guess's encoding."""
    if guess.is_wide or best.is_wide:
        return guess.encoding != best.encoding
    if best.encoding == "utf-8" or guess.n_non_ascii_bytes < _MIN_BYTES_TO_DISAGREE:
        return False
    decode = partial(guess.sample.decode, errors="replace")
    return decode(guess.encoding) != decode(best.encoding)


def _guess(file: InputFile) -> _Guess:
    sample = _sample(file)
    if not sample:
        return _Guess(file, "utf-8", sample)
    import chardet

    era = chardet.EncodingEra.MODERN_WEB  # or a lone accent may be taken for a DOS or Mac code page
    name = chardet.detect(sample, encoding_era=era, prefer_superset=True)["encoding"]
    if name is None:
        raise DataError(f"{file.name} is neither Parquet nor text. If it is text, give --encoding.")
    encoding = codec_for(name, sample)
    if not encoding.startswith("utf-") and _holds_utf8(file, encoding):
        encoding = "utf-8"
    _check_script(file, encoding, sample)
    return _Guess(file, encoding, sample)


def _misfit_runs(encoding: str, sample: bytes) -> list[bytes]:
    """Return the runs of bytes outside ASCII that show `encoding` to be of the wrong script."""
    runs = _RUN_OUTSIDE_ASCII.findall(sample)
    if encoding in _LATIN_ENCODINGS:
        words = [run for run in runs if len(run) >= _FOREIGN_WORD_BYTES]
        is_mostly_words = 2 * sum(map(len, words)) > sum(map(len, runs))
        return words if is_mostly_words else []
    if encoding.startswith("utf-") or _is_one_byte(encoding):
        return []
    # Chinese, Japanese and Korean have pairs of such bytes, so not all can stand alone.
    return runs if all(len(run) == 1 for run in runs) else []


def _check_script(file: InputFile, encoding: str, sample: bytes) -> None:
    """Refuse a guess of the wrong script, which chardet may make if most cells are English."""
    misfits = _misfit_runs(encoding, sample)
    if not misfits:
        return
    offset = 0
    with file.stream() as stream:
        while (buffer := stream.read(_SCAN_BYTES)) and misfits[0] not in buffer:
            offset += len(buffer)
    problem = f"the text does not fit {encoding}, the best guess. Give its --encoding"
    raise error_at(file, Dialect(encoding), offset + max(buffer.find(misfits[0]), 0), problem)


def _is_one_byte(encoding: str) -> bool:
    upper_half = bytes(range(128, 256))
    return len(upper_half.decode(encoding, "replace")) == len(upper_half)


def _sample(file: InputFile) -> bytes:
    """Return the file's first lines that are not ASCII, however far down, under its first line."""
    lines: dict[bytes, None] = {}
    with file.stream() as stream:
        buffer = stream.read(_SCAN_BYTES)
        if _WIDE_CHARACTERS.match(buffer):
            return bytes(buffer[:_SAMPLE_BYTES])
        first_line = buffer[:_SAMPLE_BYTES].splitlines()[:1]
        n_lines = 0
        while buffer and n_lines < _SAMPLE_LINES and sum(map(len, lines)) < _SCAN_BYTES:
            following = stream.read(_SCAN_BYTES)
            if not buffer.isascii():
                # The block may stop inside a character, so its last line waits for the next one.
                cut = max(buffer.rfind(b"\n"), buffer.rfind(b"\r")) + 1
                if following and cut:
                    buffer, following = buffer[:cut], buffer[cut:] + following
                non_ascii_lines = (line for line in buffer.splitlines() if not line.isascii())
                for line in islice(non_ascii_lines, _SAMPLE_LINES):
                    lines[line] = None
                    n_lines += 1
            buffer = following
    if not lines:
        return b""
    texts = (_NUMBERS_AND_SEPARATORS.sub(b" ", line) for line in [*first_line, *lines])
    return b" ".join([*dict.fromkeys(texts), b""])


def _holds_utf8(file: InputFile, guessed: str) -> bool:
    """Return whether some of the file is UTF-8 text, which `guessed` would garble."""
    is_one_byte = _is_one_byte(guessed)
    with file.stream() as stream:
        while buffer := stream.read(_SAMPLE_BYTES):
            if buffer.isascii() or (valid := buffer.decode("utf-8", "ignore")).isascii():
                continue
            if is_one_byte and _UTF8_TEXT.search(buffer.decode("utf-8", "replace")):
                return True
            n_valid = len(valid.encode().translate(None, _ASCII))
            n_all = len(buffer.translate(None, _ASCII))
            if n_valid >= max(_MIN_UTF8_SHARE * n_all, _MIN_BYTES_TO_DISAGREE):
                return True
    return False
