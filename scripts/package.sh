#!/usr/bin/env bash
# Builds this system's packages into target/packages: a .deb and a tarball on Linux, an app on macOS, and a
# folder of programs on Windows.
set -euo pipefail
umask 022

cd "$(dirname "$0")/.."
# shellcheck source=scripts/setup.sh
source scripts/setup.sh
require_rust

target=${CARGO_TARGET_DIR:-target}
mkdir -p "$target/packages"
out=$(cd "$target/packages" && pwd)
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
version=$(cargo pkgid | sed 's/.*[#@]//')
program=$target/release/hertzfall

# Copies the manual and every licence into the folder $1.
add_documents() {
  mkdir -p "$1"
  tar -cf - README.md CHANGELOG.md CONTRIBUTING.md LICENSE-* docs examples assets/{README.md,*-LICENSE.txt} \
    tests/fixtures/*-v[0-9].* | tar -xf - -C "$1"
  "$(command -v python3 || command -v python)" scripts/licences.py >"$1/THIRD-PARTY-LICENCES.txt"
}

# Lays the program and its files out under the prefix $1.
install_under() {
  local share=$1/share
  install -D "$program" "$1/bin/hertzfall"
  install -Dm644 assets/icon.png "$share/icons/hicolor/256x256/apps/hertzfall.png"
  install -Dm644 assets/hertzfall.desktop "$share/applications/hertzfall.desktop"
  mkdir -p "$share"/{bash-completion/completions,zsh/vendor-completions,fish/vendor_completions.d}
  "$program" completions bash >"$share/bash-completion/completions/hertzfall"
  "$program" completions zsh >"$share/zsh/vendor-completions/_hertzfall"
  "$program" completions fish >"$share/fish/vendor_completions.d/hertzfall.fish"
  "$program" man --out-dir "$share/man/man1"
  gzip -9n "$share"/man/man1/*.1
  add_documents "$share/doc/hertzfall"
}

package_for_linux() {
  install_packages "${program_packages[@]}" dpkg-dev python3
  cargo build --release --locked
  local name root=$stage/root linked loaded
  name=hertzfall-$version-linux-$(uname -m)
  install_under "$stage/$name"
  tar --create --gzip --owner=0 --group=0 --file "$out/$name.tar.gz" --directory "$stage" "$name"
  command -v dpkg-deb >/dev/null || return 0

  mkdir -p "$root/DEBIAN" "$stage/debian"
  mv "$stage/$name" "$root/usr"
  cat LICENSE-MIT LICENSE-APACHE >"$root/usr/share/doc/hertzfall/copyright"
  # dpkg-shlibdeps insists on this file, and reads nothing from it.
  touch "$stage/debian/control"
  linked=$(cd "$stage" && dpkg-shlibdeps -O root/usr/bin/hertzfall)
  loaded=$(printf ', %s' "${loaded_packages[@]}")
  cat >"$root/DEBIAN/control" <<EOF
Package: hertzfall
Version: $version
Architecture: $(dpkg --print-architecture)
Maintainer: The Hertzfall project <${DEBEMAIL:-root@localhost}>
Section: sound
Priority: optional
Installed-Size: $(du -sk "$root/usr" | cut -f1)
Depends: ${linked#*=}$loaded
Recommends: zenity | xdg-desktop-portal
Suggests: ffmpeg, opencl-icd
Description: real-time audio analyzer that keeps every sample
 A live spectrogram with band meters, spectra, octaves, loudness, distortion
 and transfer functions, on the GPU or the CPU, in a window or a terminal.
EOF
  dpkg-deb --build --root-owner-group "$root" "$out"
}

package_for_macos() {
  cargo build --release --locked
  local app=$stage/Hertzfall.app/Contents
  mkdir -p "$app/MacOS"
  cp "$program" "$app/MacOS"
  add_documents "$app/Resources"
  sips --setProperty format icns assets/icon.png --out "$app/Resources/hertzfall.icns"
  # Without this file's two usage descriptions, macOS never asks for the microphone or for system audio.
  sed "s/@VERSION@/$version/" assets/Info.plist >"$app/Info.plist"
  codesign --force --sign - "$stage/Hertzfall.app"
  tar -czf "$out/hertzfall-$version-macos-$(uname -m).tar.gz" -C "$stage" Hertzfall.app
}

package_for_windows() {
  cargo build --release --locked --features windowed
  local folder
  folder=$out/hertzfall-$version-windows-$(uname -m)
  add_documents "$folder"
  cp "$program.exe" "$program-window.exe" "$folder"
}

case $(uname -s) in
  Linux) package_for_linux ;;
  Darwin) package_for_macos ;;
  *) package_for_windows ;;
esac
ls -d "$out"/*
