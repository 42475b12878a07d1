"""The counting signal of scripts/soak.sh: `play` writes it, and `check` reads a recording of it.

It is 8 channels of 32-bit floats, none of them zero. The last channel counts blocks of 65536 frames, and each
of the others counts the frames in a block from a start of its own. So every frame tells its own number.
"""

import itertools
import json
import subprocess
import sys
from array import array
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal

RATE, CHANNELS, BLOCK = 192_000, 8, 1 << 16
FRAME_BYTES = 4 * CHANNELS
STEP = 2.0**-17
RAMPS = array("f", (((n + 1000 * c) % BLOCK + 1) * STEP for n in range(BLOCK) for c in range(CHANNELS)))


@lru_cache(maxsize=1)
def block(number: int) -> bytes:
    samples = RAMPS[:]
    samples[CHANNELS - 1 :: CHANNELS] = array("f", [(number + 1) * STEP]) * BLOCK
    return samples.tobytes()


def play() -> None:
    for number in itertools.count():
        sys.stdout.buffer.write(block(number))


def matching_frames(found: bytes, expected: bytes) -> int:
    """How many frames at the start of the two are the same, bit for bit."""
    low, high = 0, min(len(found), len(expected)) // FRAME_BYTES
    middle = high
    while low < high:
        is_same = found[: middle * FRAME_BYTES] == expected[: middle * FRAME_BYTES]
        low, high = (middle, high) if is_same else (low, middle - 1)
        middle = (low + high + 1) // 2
    return low


def runs(path: str) -> Iterator[tuple[int, int, int | Literal["zeros", "damaged"]]]:
    """Each unbroken run: its first frame in the file, its length, and its first count if it has one."""
    decode = ["ffmpeg", "-v", "error", "-nostdin", "-i", path, "-f", "f32le", "-"]
    with subprocess.Popen(decode, stdout=subprocess.PIPE) as ffmpeg:
        assert ffmpeg.stdout
        position = 0
        while rest := ffmpeg.stdout.read(4096 * FRAME_BYTES):
            while rest:
                frame = array("f", rest[:FRAME_BYTES])
                number, offset = round(frame[-1] / STEP) - 1, round(frame[0] / STEP) - 1
                start = offset * FRAME_BYTES
                if length := matching_frames(rest, block(number)[start : start + len(rest)]):
                    yield position, length, number * BLOCK + offset
                elif length := matching_frames(rest, bytes(len(rest))):
                    yield position, length, "zeros"
                else:
                    length = 1
                    yield position, length, "damaged"
                position, rest = position + length, rest[length * FRAME_BYTES :]


def marked_gaps(path: str) -> dict[int, str]:
    """The label of each cue point, by its frame."""
    probe = ["ffprobe", "-v", "error", "-show_chapters", "-of", "json", path]
    chapters = json.loads(subprocess.check_output(probe))["chapters"]
    return {chapter["start"]: chapter["tags"]["title"] for chapter in chapters}


def check(path: str, seconds: float) -> bool:
    gaps = marked_gaps(path)
    heard = reported = unreported = damaged = frames = 0
    last: tuple[int, int] | None = None
    for position, length, count in runs(path):
        frames = position + length
        if isinstance(count, str):
            damaged += length if count == "damaged" else 0
            continue
        if last and count != last[1]:
            labels = [label for frame, label in gaps.items() if last[0] <= frame < position]
            skipped = count - last[1]
            print(f"at {last[0] / RATE:.3f} s the count skips {skipped}:", ", ".join(labels) or "UNREPORTED")
            reported += abs(skipped) if labels else 0
            unreported += 0 if labels else abs(skipped)
        heard, last = heard + length, (frames, count + length)
    print(f"{frames} frames ({frames / RATE:.1f} s) were recorded, of which {heard} hold the count")
    print(f"{damaged} frames differ from any that was played")
    print(f"{len(gaps)} gaps were marked; {reported} frames were lost in them, and {unreported} unreported")
    # The player may be late, which leaves zeros, but a recording with little else proves nothing.
    return unreported == damaged == 0 and frames >= seconds * RATE and heard >= 0.9 * frames


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["play"]:
            play()
        case ["check", path, seconds]:
            sys.exit(None if check(path, float(seconds)) else "FAILED")
        case _:
            sys.exit("usage: soak.py play | soak.py check FILE.wav SECONDS")
