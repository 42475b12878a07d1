"""Times Hertzfall from host memory to host memory on one NVIDIA GPU. Needs PyTorch with CUDA.

An hour of audio is set beside CUDA's upload of the same bytes from pinned memory, and jobs of every size
beside the CPU backend. Exits with 1 if Hertzfall misses a target.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time

import torch  # type: ignore[import-not-found, unused-ignore]

HOUR_OF_SAMPLES = 3600 * 48_000
TARGET_UPLOADS = 1.5
TARGET_ROUND_TRIP_MS = 0.15
WINDOW_COUNTS = [1, 2, 4, 8, 16, 64, 256, 1024, 4096, 16384]


def pinned_upload_ms() -> float:
    """The median time of copying the hour from pinned memory to the device, in one piece."""
    pinned = torch.zeros(HOUR_OF_SAMPLES, pin_memory=True)
    resident = pinned.cuda()
    times: list[float] = []
    for _ in range(21):
        start = time.perf_counter()
        resident.copy_(pinned, non_blocking=True)
        torch.cuda.synchronize()
        times.append((time.perf_counter() - start) * 1e3)
    return statistics.median(times)


def measure(program: list[str], arguments: str, device: str = "gpu", **env: str) -> list[dict[str, float]]:
    """The lines that one of Hertzfall's benchmarks prints."""
    command = [*program, *arguments.split(), "--device", device]
    lines = subprocess.check_output(command, env=os.environ | env).splitlines()
    return [json.loads(line) for line in lines]


def print_crossover(program: list[str]) -> None:
    """Prints a Markdown table of both backends' times by the size of the job."""
    job = "streaming --runs 101 --windows " + ",".join(map(str, WINDOW_COUNTS))
    columns = [
        measure(program, job + kind, device) for kind in ("", " --spectrogram") for device in ("cpu", "gpu")
    ]
    print(
        "\n| Windows | Bands, CPU | Bands, GPU | Spectrogram, CPU | Spectrogram, GPU |\n|---|---|---|---|---|"
    )
    for count, *cells in zip(WINDOW_COUNTS, *columns, strict=True):
        print(f"| {count} | " + " | ".join(f"{cell['ms']:.3f}" for cell in cells) + " |")


def main() -> int:
    """Prints the figures, and returns the exit status."""
    parser = argparse.ArgumentParser(description=__doc__)
    default = ["cargo", "bench", "--features", "benchmarks", "--bench", "main", "--"]
    parser.add_argument("--program", nargs=1, default=default, help="a built benchmark program")
    program = parser.parse_args().program

    print(f"{torch.cuda.get_device_name()}, {os.cpu_count()} cores; times in ms\n")
    hour, upload = measure(program, "streaming")[0]["ms"], pinned_upload_ms()
    print(
        f"An hour to band levels: {hour:.1f}, or {hour / upload:.2f} times the pinned upload's {upload:.1f}"
    )
    trip = measure(program, "round-trip")[0]
    print(f"One window: {trip['median_ms']:.3f} at the median, {trip['p99_ms']:.3f} at the 99th percentile")
    with tempfile.TemporaryDirectory() as folder:
        for state in ("empty", "filled"):
            takeover = measure(program, "takeover", HERTZFALL_CACHE_DIR=folder, CUDA_CACHE_PATH=folder)
            print(f"Taking over a new length, with {state} caches: {takeover[0]['ms']:.0f}")
    print_crossover(program)
    return int(hour > TARGET_UPLOADS * upload or trip["p99_ms"] >= TARGET_ROUND_TRIP_MS)


if __name__ == "__main__":
    sys.exit(main())
