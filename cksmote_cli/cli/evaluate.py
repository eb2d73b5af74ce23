"""The `evaluate` command."""

from dataclasses import replace

import sklearn

from cksmote_cli.cli.job import start_job
from cksmote_cli.cli.printing import print_result
from cksmote_cli.cli.report_files import ReportFiles
from cksmote_cli.cli.request import Request
from cksmote_cli.cli.run_record import run_record
from cksmote_cli.evaluation.compare import evaluate
from cksmote_cli.options.files import PrintOptions
from cksmote_cli.options.methods import MethodOptions
from cksmote_cli.options.scoring import CrossValidationOptions


def run_evaluate(
    request: Request,
    methods: list[MethodOptions],
    cross_validation: CrossValidationOptions,
    printing: PrintOptions,
) -> None:
    with start_job(request) as job:
        files = ReportFiles.claim(job.outputs, request.running)
        dataset = job.open_dataset()
        next_command = job.next_command(dataset)
        report = evaluate(dataset, methods, request.settings, cross_validation, next_command)
        run = run_record("evaluate", request, dataset.table, report.label)
        versions = run.versions | {"scikit-learn": sklearn.__version__}
        report = replace(report, run=replace(run, versions=versions))
        job.check_strict(report.warnings)
        files.plot_scores(report)
        files.write_report(report)
        job.commit()
    print_result(report, as_json=printing.json, is_also_in_a_file=bool(files.reports))
