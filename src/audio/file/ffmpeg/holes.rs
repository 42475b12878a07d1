//! The holes in a track's timestamps, which ffmpeg's samples don't show.

use std::collections::VecDeque;
use std::process::Command;

use crate::units::{Frames, SampleRate};

/// A step of this many packets is a hole, unless it is longer than an hour, which is a fault in the timestamps.
const LEAST_HOLE: f64 = 1.9;
const LONGEST_HOLE: f64 = 3600.0;
/// Holes can be told only if this share of the packets are of one length.
const EVEN_SHARE: f64 = 0.9;

/// The frames that ffmpeg gives before each hole, and the frames that are missing there.
pub(super) fn find(mut ffprobe: Command, track: usize, rate: SampleRate) -> VecDeque<[Frames; 2]> {
    ffprobe.args([
        "-select_streams",
        &format!("a:{track}"),
        "-show_entries",
        "packet=pts_time",
        "-of",
        "default=nw=1:nk=1",
    ]);
    let listing = ffprobe.output().map(|output| output.stdout).unwrap_or_default();
    let starts: Vec<f64> =
        String::from_utf8_lossy(&listing).lines().filter_map(|line| line.parse().ok()).collect();
    between(&starts).map(|seconds| seconds.map(|seconds| rate.frames_from_seconds(seconds))).collect()
}

/// The same in seconds, for packets that start at these times. Frames before time 0 are an encoder's delay.
fn between(starts: &[f64]) -> impl Iterator<Item = [f64; 2]> {
    let mut steps: Vec<f64> = starts.array_windows().map(|[this, next]| next - this).collect();
    steps.sort_by(f64::total_cmp);
    let middle = steps.get(steps.len() / 2).copied().unwrap_or(0.0);
    let even: Vec<f64> = steps.iter().copied().filter(|step| (step / middle - 1.0).abs() < 0.1).collect();
    let packet = even.iter().sum::<f64>() / even.len() as f64;
    let (is_even, delay) = (
        even.len() as f64 >= EVEN_SHARE * steps.len() as f64,
        starts.first().map_or(0.0, |first| first.min(0.0)),
    );
    let numbered =
        (1..).zip(starts.array_windows()).map(|(count, [this, next])| (f64::from(count), next - this));
    let holes =
        numbered.filter(move |(_, step)| is_even && (LEAST_HOLE * packet..LONGEST_HOLE).contains(step));
    holes.map(move |(count, step)| [count * packet + delay, step - packet])
}
