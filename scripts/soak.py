"""The counting signal of scripts/soak.sh: `play` writes it, `witness` notes what another recorder hears of it,
and `check` compares a recording with those notes.

It is 8 channels of 32-bit floats, none of them zero. The last channel counts blocks of 65536 frames, and each
of the others counts the frames in a block from a start of its own. So every frame tells its own number.
"""

import itertools
import json
import subprocess
import sys
import time
from array import array
from collections.abc import Iterator
from functools import lru_cache
from typing import IO, Literal, NamedTuple

RATE, CHANNELS, BLOCK = 192_000, 8, 1 << 16
FRAME_BYTES = 4 * CHANNELS
STEP = 2.0**-17
NEAR = RATE // 8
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


def runs(audio: IO[bytes]) -> Iterator[tuple[int, int, int | Literal["zeros", "damaged"]]]:
    """Each unbroken run: its first frame in the audio, its length, and its first count if it has one."""
    position = 0
    while rest := audio.read(4096 * FRAME_BYTES):
        while len(rest) >= FRAME_BYTES:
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


class Heard(NamedTuple):
    """A run that the witness heard, and how many frames it was behind the clock by then."""

    first: int
    length: int
    behind: int


def witness() -> None:
    started = time.monotonic()
    for position, length, count in runs(sys.stdin.buffer):
        if isinstance(count, int):
            print(count, length, round((time.monotonic() - started) * RATE) - position - length)


def frames_heard(heard: list[Heard], start: int, end: int) -> int:
    return sum(max(0, min(end, run.first + run.length) - max(start, run.first)) for run in heard)


def shortfall(heard: list[Heard], count: int) -> int | None:
    """By how many frames the witness fell behind the clock for good at this count, if it was there."""
    before = [run.behind for run in heard if count - RATE <= run.first < count]
    after = [run.behind for run in heard if count <= run.first < count + RATE]
    return min(after) - min(before) if before and after else None


def marked_gaps(path: str) -> dict[int, int]:
    """The length of each gap, by its frame."""
    probe = ["ffprobe", "-v", "error", "-show_chapters", "-of", "json", path]
    chapters = json.loads(subprocess.check_output(probe))["chapters"]
    return {chapter["start"]: int(chapter["tags"]["title"].split()[0]) for chapter in chapters}


class Break(NamedTuple):
    """Frames of the recording between two runs of the count, and the counts that are missing there."""

    frames: range
    missing: range


def read_recording(path: str) -> tuple[int, int, list[Break]]:
    """Its length, how much of it holds the count, and the breaks."""
    decode = ["ffmpeg", "-v", "error", "-nostdin", "-i", path, "-f", "f32le", "-"]
    frames = counted = 0
    last: tuple[int, int] | None = None
    breaks = []
    with subprocess.Popen(decode, stdout=subprocess.PIPE) as ffmpeg:
        assert ffmpeg.stdout
        for position, length, count in runs(ffmpeg.stdout):
            frames = position + length
            if isinstance(count, int):
                if last and last != (position, count):
                    breaks.append(Break(range(last[0], position), range(last[1], count)))
                counted, last = counted + length, (frames, count + length)
    return frames, counted, breaks


def check(path: str, notes: str, seconds: float) -> bool:
    with open(notes) as lines:
        heard = [Heard(*map(int, line.split())) for line in lines]
    gaps = marked_gaps(path)
    frames, counted, breaks = read_recording(path)
    missed = false_gaps = unmarked = 0
    for place, missing in breaks:
        marked = sum(length for frame, length in gaps.items() if frame in place)
        if not (missing or marked):
            continue
        witnessed, behind = frames_heard(heard, missing.start, missing.stop), shortfall(heard, missing.start)
        print(
            f"at {place.start / RATE:.3f} s: {len(missing)} counts are missing and {marked} frames marked;",
            f"the witness has {witnessed} of them, and fell {behind} frames behind the clock",
        )
        missed += witnessed
        # Arrival times place a gap only to within a few cycles. And when the server misses a cycle for the
        # player too, time is lost and yet the count goes on.
        nearby = sum(len(other.missing) for other in breaks if abs(other.frames.start - place.start) < NEAR)
        false_gaps += behind is not None and max(nearby, behind) < marked / 2
        unmarked += (
            0
            if place
            else max(0, len(missing) - sum(n for at, n in gaps.items() if abs(at - place.start) < NEAR))
        )
    witnessed = sum(run.length for run in heard)
    print(f"{frames} frames ({frames / RATE:.1f} s) were recorded, of which {counted} hold the count")
    print(f"The witness heard {witnessed}, of which the recording lacks {missed}")
    holes = [range(a.first + a.length, b.first) for a, b in itertools.pairwise(heard)]
    lacking = [Heard(b.missing.start, len(b.missing), 0) for b in breaks]
    only_ours = sum(len(hole) - frames_heard(lacking, hole.start, hole.stop) for hole in holes)
    print(f"The recording holds {only_ours} that the witness lacks")
    print(f"{len(gaps)} gaps were marked, of which {false_gaps} are false")
    print(f"{unmarked} frames that the witness lacks too are missing, with no gap or zeros in their place")
    # The player may be late, which leaves zeros, but a run with little else proves nothing.
    is_long_enough = frames >= seconds * RATE and min(counted, witnessed) >= 0.9 * seconds * RATE
    return (
        missed == false_gaps == 0
        and is_long_enough
        and all(b.missing.start <= b.missing.stop for b in breaks)
    )


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["play"]:
            play()
        case ["witness"]:
            witness()
        case ["check", path, notes, seconds]:
            sys.exit(None if check(path, notes, float(seconds)) else "FAILED")
        case _:
            sys.exit("usage: soak.py play | witness | check FILE.wav NOTES SECONDS")
