"""Times whole processes, from a file in the page cache to a picture or a report, each beside its peer.

`tools` compares with SoX and ffmpeg, on the CPU. `release` compares with an earlier build, and each device with
the others. Both need `flac`. The audio is noise at 48 kHz and 16 bits. Exits with 1 if a target is missed.
"""

import argparse
import array
import os
import random
import subprocess
import sys
import tempfile
import time
import wave
from pathlib import Path
from typing import NamedTuple

RATE = 48_000
# A command's memory on 2 cores.
MOST_MEBIBYTES = 300
# The best of several runs still varies by about this factor.
TIME_NOISE = 1.1


class Cost(NamedTuple):
    """The wall time and the peak resident memory of a process."""

    seconds: float
    mebibytes: float


class Bench:
    """Runs commands in one folder, and prints a Markdown row for each."""

    def __init__(self, folder: Path, runs: int) -> None:
        self.folder, self.runs = folder, runs
        self.misses: list[str] = []

    def write_noise(self, name: str, minutes: int, channels: int) -> None:
        """Writes ten seconds of falling noise over and over, as WAV or FLAC by the name's ending."""
        noise, level = random.Random(1), [0.0] * channels
        samples = array.array("h")
        for index in range(10 * RATE * channels):
            level[index % channels] = 0.9 * level[index % channels] + noise.uniform(-700, 700)
            samples.append(round(level[index % channels]))
        path = self.folder / name
        if path.suffix == ".wav":
            with wave.open(str(path), "wb") as file:
                file.setparams((channels, 2, RATE, minutes * 60 * RATE, "NONE", ""))
                for _ in range(minutes * 6):
                    file.writeframesraw(samples.tobytes())
            return
        raw = f"--endian={sys.byteorder} --sign=signed --bps=16 --sample-rate={RATE} --channels={channels}"
        command = ["flac", "--silent", "--force-raw-format", *raw.split(), "-o", str(path), "-"]
        with subprocess.Popen(command, stdin=subprocess.PIPE) as encoder:
            assert encoder.stdin is not None
            for _ in range(minutes * 6):
                encoder.stdin.write(samples.tobytes())

    def measure(self, label: str, command: list[str]) -> Cost:
        """The best time and the most memory of several runs."""
        costs = []
        for _ in range(self.runs):
            start = time.perf_counter()
            process = subprocess.Popen(command, cwd=self.folder, stdout=subprocess.DEVNULL)
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
            if process.returncode:
                raise subprocess.CalledProcessError(process.returncode, command)
            costs.append(Cost(time.perf_counter() - start, usage.ru_maxrss / 1024))
        cost = Cost(min(cost.seconds for cost in costs), max(cost.mebibytes for cost in costs))
        print(f"| {label} | {cost.seconds:.2f} | {cost.mebibytes:.0f} |", flush=True)
        return cost

    def expect(self, label: str, peer: Cost, ours: Cost, factor: float) -> None:
        """Notes a miss unless `ours` is `factor` times as fast as `peer`."""
        speed_up = peer.seconds / ours.seconds
        print(f"| **{label}** | **{speed_up:.2f} times as fast**, target {factor:.3g} | |", flush=True)
        if speed_up < factor:
            self.misses.append(label)


def against_tools(bench: Bench, program: str) -> None:
    """Beside ffmpeg and SoX, and then at ten times the length for the memory."""

    def ours(label: str, arguments: str) -> Cost:
        cost = bench.measure(f"Hertzfall, {label}", [program, *arguments.split(), "--device", "cpu"])
        if cost.mebibytes > MOST_MEBIBYTES:
            bench.misses.append(f"memory for {label}")
        return cost

    draw = "--channel all --force -o ours.png"
    bench.write_noise("20m.wav", 20, 2)
    bench.write_noise("1h.flac", 60, 2)
    loudness = "ffmpeg -v error -nostdin -i 20m.wav -af ebur128=peak=true -f null -"
    peer = bench.measure("ffmpeg's loudness, 20 minutes of stereo", loudness.split())
    bench.expect("analyze", peer, ours("analyze", "analyze 20m.wav"), 4)
    # At this height SoX transforms a power of two of samples, which is by far its fastest.
    sox = "sox 1h.flac -n spectrogram -x 1920 -y 513 -o sox.png"
    peer = bench.measure("SoX, an hour of stereo FLAC", sox.split())
    bench.expect("render", peer, ours("render", f"render 1h.flac {draw}"), 3)
    bench.write_noise("200m.wav", 200, 2)
    bench.write_noise("10h.flac", 600, 2)
    ours("analyze of 200 minutes", "analyze 200m.wav")
    ours("render of ten hours", f"render 10h.flac {draw}")


def against_release(bench: Bench, program: str, release: str) -> None:
    """`auto` beside the earlier build's, and beside the better of the two devices."""
    for command, name, minutes, factor in [
        ("render --force -o ours.png", "10h.wav", 600, 2.5),
        ("render --force -o ours.png", "10h.flac", 600, 6),
        ("analyze", "1h.wav", 60, 6),
    ]:
        bench.write_noise(name, minutes, 1)
        label, arguments = f"{command.split()[0]} {name}", [*command.split(), name]
        bench.measure(f"cat {name}", ["cat", name])
        earlier = bench.measure(f"{label}, earlier build", [release, *arguments])
        cpu, gpu, auto = (
            bench.measure(f"{label}, {device}", [program, *arguments, "--device", device])
            for device in ("cpu", "gpu", "auto")
        )
        bench.expect(f"{label}, against the earlier build", earlier, auto, factor)
        bench.expect(f"{label}, against the better device", min(cpu, gpu), auto, 1 / TIME_NOISE)


def main() -> int:
    """Prints a Markdown table, and returns the exit status."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peers", choices=["tools", "release"])
    parser.add_argument("--program", type=Path, default="target/release/hertzfall")
    parser.add_argument("--release", type=Path, default="hertzfall", help="the earlier build")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    print("| Run | Seconds | Peak MiB |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        bench, program = Bench(Path(folder), options.runs), str(options.program.resolve())
        if options.peers == "tools":
            against_tools(bench, program)
        else:
            against_release(bench, program, str(options.release.resolve()))
    for miss in bench.misses:
        print(f"\nMissed: {miss}")
    return int(bool(bench.misses))


if __name__ == "__main__":
    sys.exit(main())
