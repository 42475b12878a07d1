"""Times "find more like this" beside plain normalised correlation in PyTorch, on one NVIDIA GPU.

Both search an hour of 48 kHz mono that is already on the device for a chirp from 2 to 6 kHz, and end with ranked
matches on the host. PyTorch makes one pass with one template, at the length and hop that Hertzfall chooses.
Exits with 1 if Hertzfall misses a target.
"""

import argparse
import json
import subprocess
import sys

import torch  # type: ignore[import-not-found, unused-ignore]
from against_cufft import CARGO_BENCH, SAMPLES, median_ms

RATE, SECONDS, BAND = 48_000, 0.25, (2000, 6000)
SIZE, HOP, COLUMNS = 2048, 750, 32
HOUR_MS, DAY_MS = 16, 300


def hertzfall_ms(program: list[str], minutes: int) -> float:
    command = [*program, "search", "--device", torch.cuda.get_device_name(), "--seconds", str(SECONDS)]
    output = subprocess.run([*command, "--minutes", str(minutes)], check=True, stdout=subprocess.PIPE).stdout
    return float(json.loads(output)["ms"])


def torch_ms() -> float:
    samples = torch.rand(SAMPLES, device="cuda") - 0.5
    window = torch.hann_window(SIZE, device="cuda")
    low, high = (hz * SIZE // RATE for hz in BAND)
    functional = torch.nn.functional

    def search() -> object:
        bins = torch.stft(samples, SIZE, HOP, window=window, center=False, return_complex=True)
        levels = bins[low:high].abs().log_()
        template = levels[:, 64 : 64 + COLUMNS] - levels[:, 64 : 64 + COLUMNS].mean()
        products = functional.conv1d(levels[None], template[None])[0]
        means, squares = (functional.avg_pool1d(x.mean(0)[None], COLUMNS, 1) for x in (levels, levels**2))
        scores = products / (template.norm() * ((squares - means**2) * template.numel()).sqrt())
        is_best = scores == functional.max_pool1d(scores, 25, 1, 12)
        return [part.cpu() for part in (scores * is_best).topk(100)]

    return median_ms(search)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", help="a built benchmark program; by default Cargo builds one")
    given = parser.parse_args().program
    hour, day = (hertzfall_ms([given] if given else CARGO_BENCH, minutes) for minutes in (60, 1440))
    peer = torch_ms()
    print(
        json.dumps({"device": torch.cuda.get_device_name(), "hour_ms": hour, "torch_ms": peer, "day_ms": day})
    )
    return int(hour > min(HOUR_MS, peer) or day > DAY_MS)


if __name__ == "__main__":
    sys.exit(main())
