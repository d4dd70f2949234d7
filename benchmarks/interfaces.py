"""The same folder through each interface and into each format: `interfaces FOLDER [NAME...]`.

On one core, the peak counts the children too.
"""

import json
import sys
import tempfile
from pathlib import Path

from benchmarks.measuring import ETV_BEAM, measure
from etv_beam.formats.registry import FORMATS

YAML_FILE = Path(__file__).parents[1] / "pipelines" / "extract.yaml"
YAML = (sys.executable, "-m", "apache_beam.yaml.main", "--runner=FnApiRunner")
PIPELINE = """
import sys, apache_beam as beam
from etv_beam.transforms import ExtractText, WriteJsonl
with beam.Pipeline("FnApiRunner") as p:
    p | beam.Create(sys.argv[1:2]) | ExtractText() | WriteJsonl(sys.argv[2])
"""


def commands(folder: Path, output: Path) -> dict[str, tuple[list[object], int]]:
    """Each with the number of cores that it gets."""
    extract = [*ETV_BEAM, "extract", folder, "--output", output]
    variables = "--jinja_variables=" + json.dumps({"input": str(folder), "output": str(output)})
    return {
        "reader": ([sys.executable, "-m", "benchmarks.peers", "reader", folder, output], 1),
        "transforms": ([sys.executable, "-c", PIPELINE, folder, output], 1),
        "yaml": ([*ETV_BEAM, "yaml", YAML_FILE, variables], 1),
        "beams-yaml": ([*YAML, f"--yaml_pipeline_file={YAML_FILE}", variables], 1),
        "command": (extract, 1),
        "two-workers": (extract, 2),
        "isolated": ([*extract, "--isolate"], 1),
        **{name: ([*extract, f"--format={name}"], 1) for name in FORMATS if name != "jsonl"},
    }


if __name__ == "__main__":
    folder = Path(sys.argv[1]).resolve()
    for name in sys.argv[2:] or commands(folder, Path()):
        with tempfile.TemporaryDirectory() as work:
            command, cores = commands(folder, Path(work, "out"))[name]
            print(f"{name}: {measure(command, cores=cores, with_children=cores == 1)}", flush=True)
