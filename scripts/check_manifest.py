#!/usr/bin/env python3
"""Checks that Hertzfall reads every file in a folder as the folder's MANIFEST.tsv says.

docs/development/methods.md describes the manifest. The exit status is 1 when any file differs.
"""

import argparse
import csv
import json
import math
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

LOSSY_CODECS = ("mp3", "mpeg", "aac", "vorbis", "opus", "wma")
LOSSY_TOLERANCE_DB = 0.2
# The manifest's levels have three decimals.
LOSSLESS_TOLERANCE_DB = 0.001
# The manifest's RMS level is 10·log10(mean x²), and Hertzfall's reads 0 for a full-scale sine.
SINE_DB = 10 * math.log10(2)


def is_lossy(row: dict[str, str]) -> bool:
    return any(codec in row["codec"].lower() for codec in LOSSY_CODECS)


def differences(program: str, folder: Path, row: dict[str, str]) -> Iterator[str]:
    command = [program, "analyze", "--json", "--measure", "levels", "--device", "cpu", "--"]
    run = subprocess.run([*command, folder / row["path"]], capture_output=True, text=True, check=False)
    if run.returncode != 0:
        yield run.stderr.strip()
        return
    report = json.loads(run.stdout)
    if report["gaps"]:
        yield f"{len(report['gaps'])} gaps"
    # Decoders differ in how much of a lossy encoder's padding they keep.
    for key in ["sample_rate", "channels"] + ([] if is_lossy(row) else ["frames"]):
        if report[key] != int(row[key]):
            yield f"{key} is {report[key]}, not {row[key]}"
    tolerance = LOSSY_TOLERANCE_DB if is_lossy(row) else LOSSLESS_TOLERANCE_DB
    for column, key, offset in [("rms_db", "rms_dbfs", SINE_DB), ("peak_db", "peak_dbfs", 0.0)]:
        for levels, expected in zip(report["levels"], row[column].split(","), strict=False):
            found = -math.inf if levels[key] is None else levels[key] - offset
            if not math.isclose(found, float(expected), abs_tol=tolerance):
                yield f"channel {levels['channel']}'s {column} is {found:.3f}, not {expected}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the folder that holds MANIFEST.tsv")
    built = Path(__file__).resolve().parent.parent / "target" / "release" / "hertzfall"
    parser.add_argument("--program", default=str(built), help="the program to check (the release build)")
    arguments = parser.parse_args()

    try:
        with (arguments.folder / "MANIFEST.tsv").open(encoding="utf-8-sig", newline="") as manifest:
            rows = list(csv.DictReader(manifest, delimiter="\t"))
        faults = [list(differences(arguments.program, arguments.folder, row)) for row in rows]
    except OSError as error:
        parser.error(str(error))
    for row, found in zip(rows, faults, strict=True):
        print(f"{'DIFFERS' if found else 'matches'}  {row['path']}", *found, sep="\n    ")
    matching, lossy = faults.count([]), sum(map(is_lossy, rows))
    print(f"{matching} of {len(rows)} files match; {len(rows) - lossy} are lossless and {lossy} lossy")
    return 0 if rows and matching == len(rows) else 1


if __name__ == "__main__":
    sys.exit(main())
