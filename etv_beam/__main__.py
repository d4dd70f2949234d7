import sys

from etv_beam.pipelines.cli import main

sys.exit(main())
