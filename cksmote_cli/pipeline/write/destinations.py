"""Where the tables of a run go."""

from dataclasses import dataclass

from cksmote_cli.errors import UsageError
from cksmote_cli.messages import quoted
from cksmote_cli.options.files import WriteOptions
from cksmote_cli.pipeline.dataset import Dataset
from cksmote_cli.pipeline.write.layout import FileKind
from cksmote_cli.tables.outputs import Output, Outputs


@dataclass(frozen=True)
class Target:
    output: Output
    kind: FileKind


@dataclass(frozen=True)
class Destinations:
    """Where the tables of a run go, each known to be writable."""

    main: Target
    test: Target | None
    provenance: Target | None
    synthetic_column: str | None

    @classmethod
    def claim(cls, outputs: Outputs, options: WriteOptions) -> "Destinations":
        def target(address: str, *, follows_flag: bool = True) -> Target:
            output = outputs.claim(address, may_be_folder=True)
            return Target(
                output,
                FileKind.of(output.target.name, options.output_format if follows_flag else None),
            )

        return cls(
            target(options.output or "-"),
            target(options.test_output) if options.test_output else None,
            target(options.provenance, follows_flag=False) if options.provenance else None,
            options.synthetic_column,
        )

    @property
    def main_name(self) -> str:
        return self.main.output.target.name

    @property
    def outputs(self) -> list[Output]:
        return [target.output for target in (self.main, self.test, self.provenance) if target]

    def check(self, dataset: Dataset) -> None:
        """Refuse, before the work starts, what could not be written at its end."""
        table, flag = dataset.table, self.synthetic_column
        if flag is not None and (not flag.strip() or flag in table.schema.names):
            raise UsageError(f"--synthetic-column needs a new name, not {quoted(flag)}.")
        for target in filter(None, (self.main, self.test, self.provenance)):
            if target.output.is_folder and target.output.draft:
                dataset.executor.check_reachable(target.output.draft)
            if target is not self.provenance and not target.kind.is_parquet(table):
                target.kind.fresh_format(table.schema)
