# shellcheck shell=bash
# What the other scripts share. Source it; it runs nothing by itself.

# The packages that the program loads while it runs. "a|b" is satisfied by either, and installs a.
loaded_packages=(
  # The loader of OpenCL drivers.
  "ocl-icd-libopencl1|nvidia-libopencl1"
  # For the window: OpenGL, X11 and Wayland.
  libgl1 libegl1 libgl1-mesa-dri
  libx11-6 libx11-xcb1 libxcursor1 libxi6 libxrandr2 libxrender1 libxkbcommon0 libxkbcommon-x11-0
  libwayland-client0 libwayland-cursor0 libwayland-egl1
  # It finds the system's fonts, for names in other scripts.
  libfontconfig1
)
# shellcheck disable=SC2034  # The scripts that source this file use it.
program_packages=(gcc libc6-dev "pkg-config|pkgconf" libasound2-dev libopus-dev "${loaded_packages[@]}")

say() {
  printf '%s\n' "$*" >&2
}

fail() {
  say "error: $*"
  exit 1
}

is_installed() {
  local names
  IFS='|' read -ra names <<<"$1"
  [[ $(dpkg-query --show --showformat='[${db:Status-Status}]' "${names[@]}" 2>/dev/null) == *'[installed]'* ]]
}

# Runs apt-get without questions. Its output goes to standard error, to keep the program's own results clean.
apt_get() {
  local command=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 "$@")
  if ((EUID != 0)); then
    command -v sudo >/dev/null || fail "sudo is missing, so install those packages as root"
    command=(sudo "${command[@]}")
  fi
  "${command[@]}" </dev/null >&2
}

# Installs whichever of the given packages are missing.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    say "This is not Debian or Ubuntu, so nothing is installed. scripts/setup.sh lists what is needed."
    return
  fi
  local package missing=()
  for package in "$@"; do
    is_installed "$package" || missing+=("${package%%|*}")
  done
  if ((${#missing[@]} > 0)); then
    say "Installing missing packages: ${missing[*]}"
    apt_get update || say "Some package lists could not be updated; trying with the present ones."
    apt_get install --yes --no-install-recommends --no-remove "${missing[@]}"
  fi
}

require_rust() {
  # A shell that was open while rustup installed Rust doesn't have this folder on its path yet.
  PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
  command -v cargo >/dev/null || fail "Rust is not installed; get it from https://rustup.rs"
}
