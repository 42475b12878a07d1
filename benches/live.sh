#!/usr/bin/env bash
# Measures live 48 kHz stereo on a private sound server, then the real window live, paused and minimised.
# Needs what scripts/test.sh installs, and openbox. Arguments go to the `live` benchmark.
set -euo pipefail
cd "$(dirname "$0")/.."
cargo bench --quiet --features benchmarks --bench main --no-run

folder=$(mktemp -d)
trap 'jobs -p | xargs -r kill; wait; rm -rf "$folder"' EXIT
export PULSE_SERVER=unix:$folder/native PULSE_COOKIE=$folder/cookie XDG_CONFIG_HOME=$folder
export HERTZFALL_DATA_DIR=$folder/data
HOME=$folder XDG_RUNTIME_DIR=$folder DBUS_SESSION_BUS_ADDRESS=unix:path=$folder/no-bus \
    pulseaudio -n --daemonize=no --exit-idle-time=-1 --use-pid-file=no --disable-shm=yes --realtime=no \
    -L "module-native-protocol-unix socket=$folder/native auth-anonymous=1" \
    -L "module-null-sink format=float32le rate=48000 channels=2 norewinds=1" 2>/dev/null &
# The second channel is the first, 5 ms later.
sox -n -r 48000 "$folder/noise.wav" synth 180 pinknoise remix 1 1 delay 0 0.005
until pactl info &>/dev/null; do sleep 0.1; done
paplay "$folder/noise.wav" &
cargo bench --quiet --features benchmarks --bench main -- live "$@"

Xvfb -displayfd 3 -nolisten tcp -screen 0 1920x1080x24 3>"$folder/display" 2>/dev/null &
until [ -s "$folder/display" ]; do sleep 0.1; done
DISPLAY=:$(<"$folder/display")
export DISPLAY
unset WAYLAND_DISPLAY
openbox &>/dev/null &
sleep 1
HERTZFALL_LOG=trace target/release/hertzfall --input system 2> >(grep --line-buffered "drawing a frame" >"$folder/frames") &
program=$!
window=$(xdotool search --sync --onlyvisible --pid "$program")

# Over ten seconds, the process's hundredths of a second, divided by ten, are a percentage of one core.
ticks() { awk '{ print $14 + $15 }' "/proc/$program/stat"; }
measure() {
    sleep 2
    local before frames
    before=$(ticks)
    frames=$(wc -l <"$folder/frames")
    sleep 10
    frames=$(($(wc -l <"$folder/frames") - frames))
    echo "{\"window\":\"$1\",\"percent_of_one_core\":$((($(ticks) - before) / 10)),\"frames_in_10_s\":$frames}"
}
xdotool mousemove 0 0
measure live
xdotool windowfocus --sync "$window" key space
measure paused
xdotool key l windowminimize --sync "$window"
measure minimised
