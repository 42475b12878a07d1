"""Times Hertzfall's kernels beside cuFFT on one NVIDIA GPU. Needs PyTorch with CUDA.

Both get an hour of 48 kHz mono noise that is already on the device, at 75% overlap. Hertzfall goes from
samples to a dB spectrogram. cuFFT only transforms frames that were cut and tapered beforehand.
Exits with 1 if Hertzfall misses its target.
"""

import argparse
import json
import statistics
import subprocess
import sys

import torch  # type: ignore[import-not-found, unused-ignore]

SAMPLES = 3600 * 48_000
WARM_UPS = 3
RUNS = 15
TARGET_LENGTH = 4096
TARGET_SPEED_UP = 1.5
CARGO_BENCH = ["cargo", "bench", "--features", "benchmarks", "--bench", "main", "--"]


def hertzfall_ms(program: list[str], lengths: list[int]) -> dict[tuple[int, str], float]:
    """The median time of each job of the `kernels` benchmark, by length and name."""
    command = [*program, "kernels", "--device", torch.cuda.get_device_name()]
    command += ["--fft", ",".join(map(str, lengths))]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return {(row["fft"], row["job"]): row["ms"] for row in map(json.loads, output.splitlines())}


def cufft_ms(length: int) -> float:
    """The median time of cuFFT's real transform of every window, by the GPU's own clock."""
    samples = torch.nn.functional.pad(torch.rand(SAMPLES, device="cuda") - 0.5, (length // 2, length // 2))
    frames = samples.unfold(0, length, length // 4) * torch.hann_window(length, device="cuda")
    times: list[float] = []
    for _ in range(WARM_UPS + RUNS):
        start, end = (torch.Event(device="cuda", enable_timing=True) for _ in range(2))
        start.record()
        torch.fft.rfft(frames)
        end.record()
        end.synchronize()
        times.append(start.elapsed_time(end))
    return statistics.median(times[WARM_UPS:])


def main() -> int:
    """Prints a Markdown table, and returns the exit status."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", help="a built benchmark program; by default Cargo builds one")
    parser.add_argument("--fft", type=int, nargs="+", default=[256, 512, 1024, 2048, 4096, 8192])
    options = parser.parse_args()
    ours = hertzfall_ms([options.program] if options.program else CARGO_BENCH, options.fft)

    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}; times in ms\n")
    print("| Length | cuFFT | Spectrogram | Speed-up | Picture | Bands | Mean spectrum |")
    print("|---|---|---|---|---|---|---|")
    missed = False
    for length in options.fft:
        theirs = cufft_ms(length)
        speed_up = theirs / ours[length, "spectrogram"]
        others = [ours[length, job] for job in ("picture", "bands", "mean_spectrum")]
        cells = [theirs, ours[length, "spectrogram"], speed_up, *others]
        print(f"| {length} | " + " | ".join(f"{cell:.2f}" for cell in cells) + " |")
        missed |= length == TARGET_LENGTH and speed_up < TARGET_SPEED_UP
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
