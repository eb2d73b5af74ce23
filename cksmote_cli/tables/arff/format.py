"""ARFF and KEEL as `TableFormat`s. Their modules load late, so that CSV runs start sooner."""

import re
from typing import Any

from cksmote_cli.mapper import Mapper
from cksmote_cli.options.files import ReadOptions
from cksmote_cli.tables.format import OutputSpec, Suffixes, TableFormat, Writer
from cksmote_cli.tables.input_file import InputFile
from cksmote_cli.tables.table import Table

_SIGNATURE = re.compile(
    rb"(?:\xef\xbb\xbf)?(?:\s*+%[^\r\n]*+)*+\s*+@(?:relation|attribute)\s", re.IGNORECASE
)
_KEEL_DECLARATION = re.compile(rb"[\r\n][ \t]*@(in|out)puts?[ \t]", re.IGNORECASE)
_KEEL_NAME = re.compile(r"\.dat(\.\w+)?$", re.IGNORECASE)


class ArffFormat(TableFormat):
    name = "ARFF"
    extensions = (".arff",)
    stores_types = False
    compresses_itself = False
    needs_local_copy = True
    is_keel = False

    def recognises(self, start: bytes, name: str) -> bool:
        if not _SIGNATURE.match(start):
            return False
        return self.is_keel == bool(_KEEL_NAME.search(name) or _KEEL_DECLARATION.search(start))

    def open(
        self, name: str, files: list[InputFile], options: ReadOptions, mapper: Mapper
    ) -> Table:
        from cksmote_cli.tables.arff.reader import open_arff

        return open_arff(name, files, options, mapper, is_keel=self.is_keel)

    def writer(self, spec: OutputSpec, suffixes: Suffixes) -> Writer[Any]:
        from cksmote_cli.tables.arff.writer import ArffWriter

        return ArffWriter.of(spec, suffixes, is_keel=self.is_keel)


class KeelFormat(ArffFormat):
    name = "KEEL"
    extensions = (".dat",)
    is_keel = True
