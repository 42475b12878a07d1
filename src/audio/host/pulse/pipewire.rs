//! What differs when the server is PipeWire, where every program shares one graph's rate and cycle.

use std::process::{Command, Stdio};

use cpal::FrameCount;
use pulseaudio::protocol::{Props, ServerInfo};

use super::connection::number;
use crate::units::SampleRate;

/// PipeWire's default cycle, in frames at 44.1 or 48 kHz.
const QUANTUM: FrameCount = 1024;
const BASE_RATE: u32 = 44_100;

#[derive(Clone, Copy, Debug)]
pub(super) struct Graph {
    /// The rate that it runs at unless it is forced to another.
    pub(super) default_rate: SampleRate,
}

impl Graph {
    /// `None` if the server is PulseAudio itself.
    pub(super) fn of(server: &ServerInfo) -> Option<Self> {
        let is_pipewire = server.server_name.as_ref()?.to_string_lossy().contains("PipeWire");
        is_pipewire.then_some(Self { default_rate: SampleRate(server.sample_spec.sample_rate) })
    }

    /// Keeps a stream on its device, and has the graph follow a rate that it couldn't carry otherwise.
    pub(super) fn add_stream_props(self, rate: SampleRate, props: &mut Props) {
        props.set_bytes(c"node.dont-fallback", c"true".to_bytes_with_nul());
        props.set_bytes(c"state.restore-target", c"false".to_bytes_with_nul());
        if rate > self.default_rate {
            props.set_bytes(c"node.force-rate", number(rate.0).as_bytes_with_nul());
        }
    }
}

/// The fewest frames that a stream at `rate` may ask for at a time.
///
/// The graph's cycle is the shortest that any stream asks for, and with a short one a busy machine loses audio
/// for every program.
pub(super) fn cycle(rate: SampleRate) -> FrameCount {
    match rate.0 / BASE_RATE {
        0 => (QUANTUM * rate.0).div_ceil(BASE_RATE),
        multiple => QUANTUM * multiple.next_power_of_two(),
    }
}

/// The rate to which the user has locked the graph, which no stream can change. The protocol doesn't tell it.
pub(super) fn locked_rate() -> Option<SampleRate> {
    let mut question = Command::new("pw-metadata");
    question.args(["--name", "settings", "0", "clock.force-rate"]).stdin(Stdio::null());
    let answer = String::from_utf8(question.output().ok()?.stdout).ok()?;
    let (_, value) = answer.split_once("value:'")?;
    value.split('\'').next()?.parse().ok().filter(|&rate| rate > 0).map(SampleRate)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_rate_asks_for_a_cycle_below_1024_frames_of_the_graph() {
        for rate in [1, 8_000, 16_000, 22_050, 32_000, 44_100, 48_000, 64_000, 96_000, 192_000, 384_000] {
            let seconds = f64::from(cycle(SampleRate(rate))) / f64::from(rate);
            for graph in [44_100, 48_000] {
                let frames = seconds * f64::from(rate.max(graph));
                assert!(frames >= 1024.0 - 1e-9, "{rate} Hz on a graph at {graph} Hz asks for {frames}");
            }
        }
        assert_eq!([48_000, 96_000, 192_000].map(|rate| cycle(SampleRate(rate))), [1024, 2048, 4096]);
    }
}
