"""Ways to run pipelines and commands in tests."""

import json
import pickle
import subprocess
import sys
import tempfile
import uuid
from pathlib import Path

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions

from etv_beam.pipelines import cli

OFFLINE_DATAFLOW = [
    *("--runner=DataflowRunner", "--dry_run=True", "--no_auth", "--sdk_location=container"),
    *("--project=example", "--region=europe-west1"),
    *("--temp_location=gs://example/temp", "--staging_location=gs://example/staging"),
]


def run(build, *flags):
    """The elements of each collection that `build(pipeline)` returns, as lists."""
    with tempfile.TemporaryDirectory() as folder:
        with beam.Pipeline(options=PipelineOptions(["--runner=FnApiRunner", *flags])) as pipeline:
            built = build(pipeline)
            outputs = built if isinstance(built, tuple) else (built,)
            for index, output in enumerate(outputs):
                output | f"Keep{index}" >> beam.Map(_keep, f"{folder}/{index}-")
        kept = [
            [pickle.loads(file.read_bytes()) for file in Path(folder).glob(f"{index}-*")]
            for index in range(len(outputs))
        ]
    return kept if isinstance(built, tuple) else kept[0]


def _keep(element, prefix):
    Path(f"{prefix}{uuid.uuid4().hex}").write_bytes(pickle.dumps(element))


def command(*arguments):
    try:
        return cli.main([str(argument) for argument in arguments])
    except SystemExit as stop:
        return stop.code


def modules_of_command(*arguments):
    """Those that it imports, when it has a process to itself. It must succeed."""
    program = f"import sys, {cli.__name__} as cli; assert not cli.main(); print(*sys.modules)"
    return subprocess.check_output([sys.executable, "-c", program, *arguments], text=True).split()


def json_lines(folder, prefix):
    files = Path(folder).glob(f"{prefix}*.jsonl")
    return [json.loads(line) for file in files for line in file.read_bytes().splitlines()]


def records(folder, prefix="pages"):
    found = json_lines(folder, prefix)
    return sorted(found, key=lambda record: (record["source"], record["page"] or 0))
