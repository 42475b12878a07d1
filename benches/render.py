"""Times `hertzfall render` on the CPU beside sox and ffmpeg. Needs sox, ffmpeg and GNU time.

Each turns an hour of 48 kHz mono 16-bit WAV into a picture of about 1920x1080 pixels, as a whole process.
Hertzfall then does ten hours. Exits with 1 if it misses an aim: twice the speed of the faster peer, under
150 MiB, and for ten hours no more memory and at most eleven times the time.
"""

import argparse
import subprocess
import sys
import tempfile
import time
import wave
from pathlib import Path
from typing import NamedTuple

RATE = 48_000
# Peak memory varies by about this factor from one run to the next.
MEMORY_NOISE = 1.05


class Cost(NamedTuple):
    """The wall time and the peak resident memory of a process."""

    seconds: float
    mebibytes: float


def write_noise(path: Path, hours: int) -> None:
    """Writes one minute of pink noise over and over."""
    synth = f"sox -R -n -r {RATE} -c 1 -b 16 -e signed -L -t raw - synth 60 pinknoise gain -12"
    minute = subprocess.run(synth.split(), check=True, stdout=subprocess.PIPE).stdout
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, hours * 3600 * RATE, "NONE", ""))
        for _ in range(hours * 60):
            file.writeframesraw(minute)


def measure(command: list[str], folder: Path, runs: int) -> Cost:
    """The best time and the most memory of several runs in `folder`."""
    costs = []
    for _ in range(runs):
        start = time.perf_counter()
        subprocess.run(["time", "-f", "%M", "-o", "kibibytes", *command], check=True, cwd=folder)
        costs.append(Cost(time.perf_counter() - start, int((folder / "kibibytes").read_text()) / 1024))
    return Cost(min(cost.seconds for cost in costs), max(cost.mebibytes for cost in costs))


def main() -> int:
    """Prints a Markdown table, and returns the exit status."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default="target/release/hertzfall")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    render = [
        str(options.program.resolve()),
        "render",
        "--device",
        options.device,
        "--force",
        "-o",
        "ours.png",
    ]
    # At these heights the peers transform a power of two of samples, which is by far their fastest.
    sox = "sox 1h.wav -n spectrogram -x 1920 -y 1025 -o sox.png"
    ffmpeg = "ffmpeg -v error -nostdin -y -i 1h.wav -lavfi showspectrumpic=s=1920x1024 ffmpeg.png"
    commands = {
        "sox, 1 hour": sox.split(),
        "ffmpeg, 1 hour": ffmpeg.split(),
        "Hertzfall, 1 hour": [*render, "1h.wav"],
        "Hertzfall, 10 hours": [*render, "10h.wav"],
    }
    costs = []
    print("| Run | Seconds | Peak MiB |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        for hours in (1, 10):
            write_noise(Path(name) / f"{hours}h.wav", hours)
        for label, command in commands.items():
            costs.append(measure(command, Path(name), options.runs))
            print(f"| {label} | {costs[-1].seconds:.2f} | {costs[-1].mebibytes:.0f} |", flush=True)
    *peers, hour, ten_hours = costs
    speed_up, growth = min(peer.seconds for peer in peers) / hour.seconds, ten_hours.seconds / hour.seconds
    print(f"\n{speed_up:.1f} times as fast as the faster peer. Ten hours take {growth:.1f} times as long.")
    is_small = hour.mebibytes < 150 and ten_hours.mebibytes <= hour.mebibytes * MEMORY_NOISE
    return int(not (speed_up >= 2 and growth <= 11 and is_small))


if __name__ == "__main__":
    sys.exit(main())
