"""Measures schedlab. The load generator and the Hadoop runner are those of `benches/hadoop/harness`."""

import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]

sys.path.append(str(ROOT / "benches" / "hadoop"))
