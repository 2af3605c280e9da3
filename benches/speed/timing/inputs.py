"""Keeps generated workloads on disk, a folder each."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from harness.families import load

from .workloads import Draw, Workload

STAMP = "generated.txt"
GENERATORS = [Path(load.__file__), *sorted((Path(__file__).parent / "workloads").glob("*.py"))]


@dataclass(frozen=True)
class Inputs:
    root: Path
    draw: Draw

    def folder(self, workload: Workload) -> Path:
        """Generates it unless the same seed, scale and generators already have."""
        folder = self.root / workload.name
        sources = hashlib.sha256(b"".join(map(Path.read_bytes, GENERATORS))).hexdigest()[:16]
        stamp, wanted = folder / STAMP, f"seed {self.draw.seed}, scale {self.draw.scale:g}, code {sources}\n"
        if not stamp.exists() or stamp.read_text() != wanted:
            stamp.unlink(missing_ok=True)
            workload.generate(self.draw).write(folder)
            stamp.write_text(wanted)
        return folder

    def arguments(self, workload: Workload) -> list[str | Path]:
        """What `schedlab run` needs to run it."""
        folder = self.folder(workload)
        conf: list[str | Path] = ["--conf", folder] if any(folder.glob("*.xml")) else []
        return [*conf, "--trace", folder / workload.trace, *workload.flags]
