#!/usr/bin/env python3
"""Prints the licences of the crates that are built into the program for this system."""

import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

NOTICE_NAMES = ("licen", "copying", "copyright", "notice", "unlicense")


def cargo(*arguments: str) -> str:
    return subprocess.run(
        ["cargo", *arguments, "--locked"], check=True, stdout=subprocess.PIPE
    ).stdout.decode()


def notices(folder: Path) -> list[str]:
    files = sorted(path for path in folder.rglob("*") if path.name.lower().startswith(NOTICE_NAMES))
    return [
        path.read_text("utf-8", "replace").strip()
        for path in files
        if path.is_file() and path.suffix != ".rs"
    ]


def standard_notices(package: dict[str, Any]) -> list[str]:
    """For a crate that ships no licence file: its authors, under the usual text of a licence that it offers."""
    if "MIT" in package["license"]:
        holders = ", ".join(package["authors"]) or f"the authors of {package['name']}"
        terms = Path("LICENSE-MIT").read_text("utf-8").partition("Permission is")
        return [f"Copyright (c) {holders}\n\n{''.join(terms[1:]).strip()}"]
    if "Apache-2.0" in package["license"]:
        return [Path("LICENSE-APACHE").read_text("utf-8").strip()]
    print(f"warning: no licence text for {package['name']}: {package['license']}", file=sys.stderr)
    return []


def main() -> None:
    tree = cargo("tree", "--edges", "normal,no-proc-macro", "--prefix", "none", "--format", "{p}")
    linked = {" ".join(line.split()[:2]) for line in tree.splitlines()}
    lines = [
        "Hertzfall contains these crates, unchanged. The source of each is at https://crates.io/crates/NAME.\n"
    ]
    users_of_text = defaultdict(list)
    for package in json.loads(cargo("metadata", "--format-version", "1"))["packages"]:
        name = f"{package['name']} v{package['version']}"
        if name in linked and package["source"]:
            lines.append(f"{name}: {package['license']}")
            for text in notices(Path(package["manifest_path"]).parent) or standard_notices(package):
                users_of_text[text].append(name)
    for text, users in users_of_text.items():
        lines += [f"\n{'=' * 80}", *dict.fromkeys(users), "=" * 80, text]
    sys.stdout.buffer.write("\n".join([*lines, ""]).encode())


if __name__ == "__main__":
    main()
