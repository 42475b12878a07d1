"""Times Hertzfall's `sharp` mode on the CPU beside librosa's `reassigned_spectrogram`. Needs librosa.

Both get 48 kHz mono noise, with Hann's window of 4096 frames at 75% overlap. librosa returns each bin's
frequency, time and magnitude. Hertzfall also sums them into the tiles of a 1920x1080 picture.
Exits with 1 if Hertzfall is less than ten times as fast.
"""

import argparse
import importlib
import json
import subprocess
import sys
import time

RATE = 48_000
SECONDS = 300
RUNS = 3
WANTED_SPEED_UP = 10
CARGO_BENCH = ["cargo", "bench", "--quiet", "--features", "benchmarks", "--bench", "main", "--"]


def hertzfall_ms(program: list[str]) -> float:
    """The median time of the `channels` benchmark on one channel."""
    flags = f"channels --device cpu --channels 1 --rate {RATE} --seconds {SECONDS} --runs {RUNS}"
    flags += " --width 1920"
    output = subprocess.run([*program, *flags.split()], check=True, stdout=subprocess.PIPE).stdout
    return float(json.loads(output)["ms"])


def librosa_ms() -> float:
    """The best time in single precision, after a run that compiles librosa's own kernels."""
    librosa, numpy = (importlib.import_module(name) for name in ("librosa", "numpy"))
    noise = numpy.random.default_rng(1).random(RATE * SECONDS, dtype=numpy.float32) - 0.5

    def run() -> float:
        start = time.perf_counter()
        librosa.reassigned_spectrogram(noise, sr=RATE, n_fft=4096, hop_length=1024)
        return (time.perf_counter() - start) * 1e3

    return min(run() for _ in range(RUNS + 1))


def main() -> int:
    """Prints both times, and returns the exit status."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", help="a built benchmark program; by default Cargo builds one")
    program = parser.parse_args().program
    ours, theirs = hertzfall_ms([program] if program else CARGO_BENCH), librosa_ms()
    print(json.dumps({"hertzfall_ms": ours, "librosa_ms": theirs, "speed_up": theirs / ours}))
    return int(theirs < WANTED_SPEED_UP * ours)


if __name__ == "__main__":
    sys.exit(main())
