"""Writes a folder of consecutive 16-bit mono WAV files of noise, named by time as a field recorder names them."""

import argparse
import random
import wave
from datetime import UTC, datetime, timedelta
from pathlib import Path

RATE = 48_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--files", type=int, default=1440)
    parser.add_argument("--seconds", type=int, default=60, help="the length of each file")
    options = parser.parse_args()
    options.folder.mkdir(parents=True)
    length = 2 * RATE * options.seconds
    noise = random.Random(1).randbytes(length + 2 * options.files)
    for number in range(options.files):
        start = datetime(2026, 6, 1, 12, tzinfo=UTC) + timedelta(seconds=number * options.seconds)
        with wave.open(str(options.folder / f"{start:%Y%m%d_%H%M%S}.WAV"), "wb") as file:
            file.setparams((1, 2, RATE, 0, "NONE", ""))
            file.writeframes(noise[2 * number : 2 * number + length])


if __name__ == "__main__":
    main()
