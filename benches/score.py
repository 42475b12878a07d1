"""Scores `hertzfall events` and `hertzfall find` on a folder of labelled recordings.

The folder has notes.tsv (file, begin_s, end_s, label) and labelled_spans.tsv (file, begin_s, end_s). Only what lies in
those spans counts. The search is scored beside plain normalised correlation of log spectrograms.
"""

import argparse
import csv
import json
import random
import subprocess
from collections import defaultdict
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import numpy as np
import soundfile
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage, signal

SIZE, HOP = 512, 128
MOST_MATCHES = 1500


class Box(NamedTuple):
    file: str
    start: float
    end: float
    label: str = ""

    def overlap(self, other: "Box") -> float:
        shared = min(self.end, other.end) - max(self.start, other.start)
        return (
            shared / (max(self.end, other.end) - min(self.start, other.start))
            if self.file == other.file
            else 0
        )

    def holds_middle_of(self, other: "Box") -> bool:
        return self.file == other.file and self.start <= (other.start + other.end) / 2 <= self.end


def read_boxes(path: Path) -> list[Box]:
    with path.open() as file:
        rows = csv.DictReader(file, delimiter="\t")
        return [
            Box(row["file"], float(row["begin_s"]), float(row["end_s"]), row.get("label", "")) for row in rows
        ]


def run(*arguments: str) -> list[Box]:
    lines = subprocess.run(
        [*arguments, "--json"], capture_output=True, text=True, check=True
    ).stdout.splitlines()
    return [Box(Path(row["file"]).name, row["start_s"], row["end_s"]) for row in map(json.loads, lines)]


def hits(found: list[Box], notes: list[Box]) -> list[bool]:
    """Whether each box shares more than half of its union with a note that no earlier box has taken."""
    left = defaultdict(list)
    for note in notes:
        left[note.file].append(note)
    verdicts = []
    for box in found:
        taken = next((note for note in left[box.file] if note.overlap(box) > 0.5), None)
        if taken:
            left[box.file].remove(taken)
        verdicts.append(taken is not None)
    return verdicts


def average_precision(ranked: list[Box], example: Box, notes: list[Box]) -> float:
    others = [note for note in notes if note.label == example.label and note != example]
    verdicts = hits([box for box in ranked if box.overlap(example) <= 0.5], others)
    ranks = [rank for rank, is_hit in enumerate(verdicts, 1) if is_hit]
    return sum(count / rank for count, rank in enumerate(ranks, 1)) / len(others)


class Baseline:
    def __init__(self, folder: Path, names: set[str], band: tuple[float, float]) -> None:
        self.levels = {}
        for name in names:
            samples, self.rate = soundfile.read(folder / name, always_2d=True)
            windows = sliding_window_view(np.pad(samples[:, 0], SIZE // 2), SIZE)[::HOP] * np.hanning(SIZE)
            hz = np.fft.rfftfreq(SIZE, 1 / self.rate)
            self.levels[name] = np.log(abs(np.fft.rfft(windows))[:, (band[0] <= hz) & (hz <= band[1])] + 1e-9)

    def ranked(self, example: Box) -> list[Box]:
        step = HOP / self.rate
        template = self.levels[example.file][round(example.start / step) : round(example.end / step)]
        template = template - template.mean()
        found = []
        for name, levels in self.levels.items():
            sums, squares = (
                np.convolve((levels**power).sum(1), np.ones(len(template)), "valid") for power in (1, 2)
            )
            products = signal.fftconvolve(levels, template[::-1], "valid", axes=0).sum(1)
            scores = products / np.sqrt(squares - sums**2 / template.size + 1e-9)
            for place in np.flatnonzero(scores == ndimage.maximum_filter1d(scores, len(template))):
                found.append((-scores[place], Box(name, place * step, (place + len(template)) * step)))
        return [box for _, box in sorted(found)[:MOST_MATCHES]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--binary", default="target/release/hertzfall")
    parser.add_argument("--band", type=float, nargs=2, default=(1000, 8000), help="the notes' frequencies")
    parser.add_argument("--length", default="10ms,500ms", help="the notes' lengths")
    parser.add_argument("--examples", type=int, default=8, help="how many of each label to search by")
    options = parser.parse_args()
    folder, band = options.folder, f"{options.band[0]},{options.band[1]}"
    notes, spans = read_boxes(folder / "notes.tsv"), read_boxes(folder / "labelled_spans.tsv")

    def labelled(boxes: list[Box]) -> list[Box]:
        return [box for box in boxes if any(span.holds_middle_of(box) for span in spans)]

    for flags in ([], ["--freq", band, "--length", options.length]):
        found = labelled(run(options.binary, "events", str(folder), *flags))
        right = sum(hits(found, notes))
        figures = {"precision": right / len(found), "recall": right / len(notes)}
        print(json.dumps({"flags": " ".join(flags), "f": 2 * right / (len(found) + len(notes)), **figures}))

    baseline, ours, theirs = Baseline(folder, {span.file for span in spans}, options.band), [], []
    for label in sorted({note.label for note in notes}):
        kind = [note for note in notes if note.label == label]
        for example in random.Random(1).sample(
            kind, min(options.examples, len(kind)) if len(kind) > 1 else 0
        ):
            like = ["--like", str(folder / example.file), "--box", f"{example.start},{example.end},{band}"]
            ranked = run(options.binary, "find", str(folder), *like, "--top", str(MOST_MATCHES))
            ours.append(average_precision(labelled(ranked), example, notes))
            theirs.append(average_precision(labelled(baseline.ranked(example)), example, notes))
    if ours:
        print(
            json.dumps(
                {"examples": len(ours), "mean_average_precision": mean(ours), "baseline": mean(theirs)}
            )
        )


if __name__ == "__main__":
    main()
