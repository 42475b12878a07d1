#!/usr/bin/env bash
# Plays a counting signal into the window at 192 kHz on 8 channels while its settings and views change. Then checks
# its recording against `parec`, and that memory stayed flat. docs/development/faults.md gives the method.
#
#   scripts/soak.sh [--pipewire] PROGRAM [SECONDS]
#
# SECONDS is 1200 by default. The recording takes 6.2 MB a second under $TMPDIR.
set -euo pipefail

scripts=$(dirname "$(readlink -f "$0")")
# shellcheck source=scripts/setup.sh
source "$scripts/setup.sh"

server=pulseaudio
if [[ ${1:-} == --pipewire ]]; then
  server=pipewire
  shift
fi
seconds=${2:-1200}
[[ -x ${1:-} && $seconds =~ ^[1-9][0-9]*$ ]] || fail "usage: $0 [--pipewire] PROGRAM [SECONDS]"
program=$(readlink -f "$1")
install_packages pulseaudio-utils xvfb xdotool ffmpeg python3

folder=$(mktemp -d)
trap 'jobs -p | xargs -r kill 2>/dev/null || true; wait; rm -rf "$folder"' EXIT
export HOME=$folder XDG_RUNTIME_DIR=$folder XDG_CONFIG_HOME=$folder XDG_STATE_HOME=$folder
export HERTZFALL_DATA_DIR=$folder/data
export HERTZFALL_CACHE_DIR=$folder/cache PULSE_SERVER=unix:$folder/pulse/native
export DBUS_SESSION_BUS_ADDRESS=unix:path=$folder/no-bus DBUS_SYSTEM_BUS_ADDRESS=unix:path=$folder/no-bus
unset WAYLAND_DISPLAY PIPEWIRE_REMOTE PIPEWIRE_RUNTIME_DIR PULSE_RUNTIME_PATH

wait_until() {
  local deadline=$((SECONDS + 30))
  until "$@" &>/dev/null; do
    ((SECONDS < deadline)) || fail "timed out waiting for: $*"
    sleep 0.1
  done
}

start_pulseaudio() {
  install_packages pulseaudio
  pulseaudio -n --daemonize=no --exit-idle-time=-1 --use-pid-file=no --disable-shm=yes \
    -L "module-native-protocol-unix auth-anonymous=1" 2>/dev/null &
}

start_pipewire() {
  install_packages pipewire pipewire-pulse wireplumber
  mkdir -p "$folder"/wireplumber/{main,bluetooth}.lua.d
  # In place of WirePlumber 0.4's own files, these leave the machine's sound cards and Bluetooth alone.
  echo 'load_module("metadata") device_defaults.enable()' >"$folder/wireplumber/main.lua.d/90-enable-all.lua"
  : >"$folder/wireplumber/bluetooth.lua.d/90-enable-all.lua"
  pipewire 2>/dev/null &
  wait_until test -S "$folder/pipewire-0"
  wireplumber 2>/dev/null &
  pipewire-pulse 2>/dev/null &
}

"start_$server"
wait_until pactl info
pactl info | grep -E '^Server (Name|Version)'
map=front-left,front-right,front-center,lfe,rear-left,rear-right,side-left,side-right
pactl load-module module-null-sink \
  "sink_name=soak format=float32le rate=192000 channels=8 channel_map=$map norewinds=1" >/dev/null
signal=(--format=float32le --rate=192000 --channels=8 "--channel-map=$map")
python3 "$scripts/soak.py" play 2>/dev/null | pacat --device=soak "${signal[@]}" --latency-msec=300 2>/dev/null &

Xvfb -displayfd 3 -nolisten tcp -screen 0 1440x900x24 3>"$folder/display" 2>/dev/null &
wait_until test -s "$folder/display"
DISPLAY=:$(<"$folder/display")
export DISPLAY

# This stands in for the file dialog.
mkdir "$folder/bin"
printf '#!/bin/sh\necho "$%s/soak.wav"\n' HOME >"$folder/bin/zenity"
chmod +x "$folder/bin/zenity"

# A minute is more than the history's memory holds, so the spool is at work too.
PATH=$folder/bin:$PATH "$program" --input soak --history 1min &
window=$!
wait_until xdotool search --onlyvisible --name Hertzfall windowfocus
# The key does nothing before the first audio has arrived.
start_recording() { xdotool key r sleep 3 && test -s "$folder/soak.wav"; }
wait_until start_recording

# The witness asks for the same 4096 frames at a time as the program, so it changes nothing about the server.
mkfifo "$folder/heard"
python3 "$scripts/soak.py" witness <"$folder/heard" >"$folder/witness" &
witness=$!
parec --device=soak.monitor "${signal[@]}" --latency=$((4096 * 32)) >"$folder/heard" &
parec=$!

keys=(v d n h k t s b u e 1 2 3 4 5 6 7 plus minus Page_Up Page_Down Left Right Up Down w l l l space a z Escape)
RANDOM=1
started=$SECONDS
next_report=0
peaks=(0 0 0 0)
echo "seconds  resident MiB"
while elapsed=$((SECONDS - started)) && ((elapsed <= seconds)); do
  xdotool key "${keys[RANDOM % ${#keys[@]}]}" sleep 0.5
  resident=$(awk '/^VmRSS/ { print int($2 / 1024) }' "/proc/$window/status") || fail "the program has ended"
  quarter=$((4 * elapsed / (seconds + 1)))
  peaks[quarter]=$((resident > peaks[quarter] ? resident : peaks[quarter]))
  if ((elapsed >= next_report)); then
    printf '%7d  %d\n' "$elapsed" "$resident"
    next_report=$((next_report + (seconds + 19) / 20))
  fi
done
kill "$parec"
wait "$witness"
# Quitting asks first, since it is recording.
xdotool sleep 1 key ctrl+q sleep 3 key Return
wait "$window" || fail "the program ended with status $?"

echo "The most resident memory in each quarter of the run, in MiB: ${peaks[*]}"
python3 "$scripts/soak.py" check "$folder/soak.wav" "$folder/witness" "$seconds"
if ((seconds < 600)); then
  echo "Memory isn't judged in under 600 s, since the history and the caches are still filling."
elif ((10 * peaks[3] > 11 * peaks[1])); then
  fail "memory grew by more than a tenth from the second quarter to the last"
fi
echo PASSED
