"""The Flex Template's entry point: `--job=batch` or `--job=streaming`, then that job's options."""

import argparse
import sys

from etv_beam.pipelines import cli, streaming

if __name__ == "__main__":
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("--job", choices=("batch", "streaming"), default="batch")
    # A template can pass values only, not bare flags.
    parser.add_argument("--rerun", choices=("resume", "overwrite"))
    parser.add_argument("--isolation", choices=("on", "off"), default="off")
    arguments, rest = parser.parse_known_args()
    if arguments.rerun:
        rest.append(f"--{arguments.rerun}")
    if arguments.isolation == "on":
        rest.append("--isolate")
    if arguments.job == "streaming":
        sys.exit(streaming.main(rest))
    else:
        sys.exit(cli.main(["extract", *rest]))
