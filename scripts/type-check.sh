#!/usr/bin/env bash
# Type-checks the code for another system, after `rustup target add TARGET`. Further arguments go to `cargo check`.
#
#   scripts/type-check.sh x86_64-pc-windows-msvc
#   scripts/type-check.sh aarch64-apple-darwin
set -euo pipefail

cd "$(dirname "$0")/.."
# shellcheck source=scripts/setup.sh
source scripts/setup.sh
require_rust
(($# > 0)) || fail "usage: $0 TARGET"

# Two dependencies compile C, which a check never links. So their tools need only succeed, and leave an empty library.
mkdir -p target
archiver=$PWD/target/empty-archiver
cat >"$archiver" <<'END'
#!/bin/sh
case $1 in -out:*) : >"${1#-out:}" ;; esac
END
chmod +x "$archiver"
export CMAKE=true CMAKE_GENERATOR=Ninja TARGET_CC=true TARGET_CXX=true TARGET_AR=$archiver
cargo check --locked --features windowed --target "$@"
