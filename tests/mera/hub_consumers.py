"""Runs a program beside datasets and lm-evaluation-harness, offline."""

import json
import os
import subprocess
import sys
from pathlib import Path

# A picture of one pixel, in the PPM format.
PIXEL = b"P6 1 1 255 \xff\x00\x00"


def consumer(program):
    offline = {"HF_HUB_OFFLINE": "1", "HF_DATASETS_OFFLINE": "1", "HF_HOME": str(Path("cache").resolve())}
    python = os.environ.get("CONSUMERS_PYTHON", sys.executable)
    done = subprocess.run([python, "-c", program], env=os.environ | offline, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])
