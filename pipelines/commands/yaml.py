"""`etv-beam yaml`: Beam's own program for YAML, started without TensorFlow."""

import argparse
from collections.abc import Sequence

from etv_beam.pipelines.jobs.beam_options import LOCAL_RUNNER
from etv_beam.runtime.errors import SetupError

try:
    # Beam would import the first later, and with it every library of ML that it finds.
    import apache_beam.yaml.yaml_ml  # noqa: F401
    from apache_beam.yaml.main import run
except ImportError as error:
    raise SetupError("Beam YAML needs the yaml extra") from error


def main(parser: argparse.ArgumentParser, argv: Sequence[str]) -> int:
    parser.add_argument("pipeline", metavar="PIPELINE.yaml", help="by path or URI")
    parser.add_argument(
        "options", nargs=argparse.REMAINDER, help="Beam's, such as --jinja_variables or --runner"
    )
    arguments = parser.parse_args(argv)
    file = f"--yaml_pipeline_file={arguments.pipeline}"
    run([file, f"--runner={LOCAL_RUNNER}", *arguments.options])
    return 0
