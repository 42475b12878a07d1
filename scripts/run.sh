#!/usr/bin/env bash
# Installs any missing system packages, then builds and runs Hertzfall with the given arguments.
set -euo pipefail

root=$(dirname "$(readlink -f "$0")")/..
# shellcheck source=scripts/setup.sh
source "$root/scripts/setup.sh"

require_rust
install_packages "${program_packages[@]}" "zenity|xdg-desktop-portal"  # The last shows file dialogs.
# The working folder stays the caller's, so that relative paths in the arguments work.
exec cargo run --release --locked --manifest-path "$root/Cargo.toml" --bin hertzfall -- "$@"
