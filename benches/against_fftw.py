"""Times Hertzfall's CPU backend on two cores beside FFTW or MKL on one. Needs libfftw3-single3, or --mkl.

Both get the windows of an hour of 48 kHz mono noise, at 75% overlap. Hertzfall goes from samples to band
levels. The peer only transforms, with a measured plan, on frames that stay in its cache.
Exits with 1 if Hertzfall is the slower.
"""

import argparse
import ctypes
import json
import os
import random
import subprocess
import sys
import time

SAMPLES = 3600 * 48_000
RUNS = 3
# The frames of one call hold this many samples, so that Python's time per call doesn't count.
BATCH_SAMPLES = 1 << 16
FFTW_MEASURE = 0
CARGO_BENCH = ["cargo", "bench", "--quiet", "--features", "benchmarks", "--bench", "main", "--"]


def hertzfall_ms(program: list[str], length: int) -> float:
    """The best time of the `cpu` benchmark, on two threads."""
    command = [*program, "cpu", "--fft", str(length), "--runs", str(RUNS)]
    environment = {**os.environ, "RAYON_NUM_THREADS": "2"}
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, env=environment).stdout
    return float(json.loads(output)["ms"])


def fftw_ms(library: str, length: int) -> float:
    """The best time of FFTW's single-precision real transform of as many windows."""
    fftw = ctypes.CDLL(library)
    fftw.fftwf_malloc.restype = ctypes.POINTER(ctypes.c_float)
    fftw.fftwf_plan_many_dft_r2c.restype = ctypes.c_void_p
    count, bins = max(BATCH_SAMPLES // length, 1), (length // 2 + 16) // 16 * 16
    frames, spectra = (fftw.fftwf_malloc(ctypes.c_size_t(4 * count * size)) for size in (length, 2 * bins))
    sizes = ctypes.byref(ctypes.c_int(length))
    layout = (frames, None, 1, length, spectra, None, 1, bins)
    plan = ctypes.c_void_p(fftw.fftwf_plan_many_dft_r2c(1, sizes, count, *layout, FFTW_MEASURE))
    for index in range(count * length):
        frames[index] = random.random() - 0.5
    windows = 1 + SAMPLES // (length // 4)
    calls = windows // count

    def run() -> float:
        start = time.perf_counter()
        for _ in range(calls):
            fftw.fftwf_execute(plan)
        return (time.perf_counter() - start) * 1e3 * windows / (calls * count)

    return min(run() for _ in range(RUNS))


def main() -> int:
    """Prints a Markdown table, and returns the exit status."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", help="a built benchmark program; by default Cargo builds one")
    parser.add_argument("--fft", type=int, nargs="+", default=[1024, 4096, 4800, 65536])
    parser.add_argument(
        "--mkl", metavar="LIBMKL_RT", help="time MKL in place of FFTW, whose calls it has too"
    )
    options = parser.parse_args()
    os.environ["MKL_THREADING_LAYER"] = "sequential"
    print(
        f"| Length | {'MKL' if options.mkl else 'FFTW'}, 1 core, ms | Hertzfall, 2 cores, ms | Speed-up |\n|---|---|---|---|"
    )
    missed = False
    for length in options.fft:
        ours = hertzfall_ms([options.program] if options.program else CARGO_BENCH, length)
        theirs = fftw_ms(options.mkl or "libfftw3f.so.3", length)
        print(f"| {length} | {theirs:.0f} | {ours:.0f} | {theirs / ours:.2f} |")
        missed |= ours > theirs
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
