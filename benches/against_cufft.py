"""Times Hertzfall's kernels beside cuFFT, torch.stft and a plain copy on one NVIDIA GPU.

Needs PyTorch with CUDA. All get an hour of 48 kHz mono noise that is already on the device, at 75% overlap.
Hertzfall and torch.stft go from samples to a dB spectrogram. cuFFT only transforms frames that were cut and
tapered beforehand. The floor is the time to copy as many bytes as the samples and the spectrogram have.
Exits with 1 if Hertzfall misses a target.
"""

import argparse
import json
import statistics
import subprocess
import sys
from collections.abc import Callable

import torch  # type: ignore[import-not-found, unused-ignore]

SAMPLES = 3600 * 48_000
WARM_UPS = 3
RUNS = 15
# By length: the peer to beat, and by what factor.
TARGETS = {length: ("cuFFT", 1.6) for length in (256, 512, 1024, 2048, 4096, 8192)} | {
    length: ("torch.stft", 2.0) for length in (4800, 16384, 44100, 48000, 1048576)
}
TARGETS |= {4096: ("cuFFT", 2.15), 65536: ("cuFFT", 1.4)}
JOBS = ("spectrogram", "picture", "bands", "mean_spectrum")
CARGO_BENCH = ["cargo", "bench", "--features", "benchmarks", "--bench", "main", "--"]


def hertzfall_ms(program: list[str], lengths: list[int]) -> dict[tuple[int, str], float]:
    """The median time of each job of the `kernels` benchmark, by length and name."""
    command = [*program, "kernels", "--device", torch.cuda.get_device_name()]
    command += ["--fft", ",".join(map(str, lengths))]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return {(row["fft"], row["job"]): row["ms"] for row in map(json.loads, output.splitlines())}


def median_ms(work: Callable[[], object]) -> float:
    """The median time of `work`, by the GPU's own clock."""
    times: list[float] = []
    for _ in range(WARM_UPS + RUNS):
        start, end = (torch.Event(device="cuda", enable_timing=True) for _ in range(2))
        start.record()
        work()
        end.record()
        end.synchronize()
        times.append(start.elapsed_time(end))
    return statistics.median(times[WARM_UPS:])


def peers_ms(length: int) -> dict[str, float]:
    """The median time of each peer, by name."""
    hop = length // 4
    samples = torch.rand(SAMPLES, device="cuda") - 0.5
    window = torch.hann_window(length, device="cuda")
    frames = torch.nn.functional.pad(samples, (length // 2, length // 2)).unfold(0, length, hop) * window
    # A copy reads and writes each of its values.
    source = torch.rand((SAMPLES + len(frames) * (length // 2 + 1)) // 2, device="cuda")
    target = torch.empty_like(source)

    def stft_in_decibels() -> object:
        bins = torch.stft(samples, length, hop, window=window, pad_mode="constant", return_complex=True)
        return bins.abs().log10_().mul_(20)

    return {
        "Floor": median_ms(lambda: target.copy_(source)),
        "cuFFT": median_ms(lambda: torch.fft.rfft(frames)),
        "torch.stft": median_ms(stft_in_decibels),
    }


def main() -> int:
    """Prints a Markdown table, and returns the exit status."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", help="a built benchmark program; by default Cargo builds one")
    parser.add_argument("--fft", type=int, nargs="+", default=sorted(TARGETS))
    options = parser.parse_args()
    ours = hertzfall_ms([options.program] if options.program else CARGO_BENCH, options.fft)

    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}; times in ms\n")
    print(
        "| Length | Floor | cuFFT | torch.stft | Spectrogram | Picture | Bands | Mean spectrum | Speed-up |"
    )
    print("|---" * 9 + "|")
    missed = False
    for length in options.fft:
        peers = peers_ms(length)
        peer, target = TARGETS.get(length, ("cuFFT", 0.0))
        speed_up = peers[peer] / ours[length, "spectrogram"]
        times = " | ".join(f"{ms:.2f}" for ms in [*peers.values(), *(ours[length, job] for job in JOBS)])
        print(f"| {length} | {times} | {speed_up:.2f} × {peer} |")
        missed |= speed_up < target
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
