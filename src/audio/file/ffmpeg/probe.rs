//! What ffprobe says of a file's audio tracks.

use std::process::Command;

use serde_json::Value;

use crate::audio::AudioError;
use crate::audio::file::{Tracks, tracks};
use crate::tape::{Encoding, Format};
use crate::units::SampleRate;

/// Lossy codecs, by the start of ffprobe's name for them.
const LOSSY: [(&str, &str); 13] = [
    ("mp1", "MP1"),
    ("mp3", "MP3"),
    ("aac", "AAC"),
    ("opus", "Opus"),
    ("vorbis", "Vorbis"),
    ("wmav", "WMA"),
    ("wmapro", "WMA"),
    ("ac3", "AC-3"),
    ("eac3", "E-AC-3"),
    ("dts", "DTS"),
    ("amr", "AMR"),
    ("speex", "Speex"),
    ("atrac", "ATRAC"),
];

/// Each audio stream's fields. There are none if ffprobe is missing or fails.
pub(super) fn streams(mut ffprobe: Command) -> Vec<Value> {
    let output = ffprobe.args(["-select_streams", "a", "-show_streams", "-of", "json"]).output();
    let report: Value =
        output.ok().and_then(|output| serde_json::from_slice(&output.stdout).ok()).unwrap_or_default();
    report["streams"].as_array().cloned().unwrap_or_default()
}

pub(super) fn tracks(streams: &[Value]) -> Tracks {
    let name = |stream: &Value| {
        let tags = &stream["tags"];
        let details = [&tags["title"], &tags["language"], &stream["codec_name"], &stream["channel_layout"]];
        tracks::name(details.map(Value::as_str))
    };
    let default = streams.iter().position(|stream| stream["disposition"]["default"] == 1);
    Tracks { names: streams.iter().map(name).collect(), chosen: default.unwrap_or(0) }
}

/// Whether the file says what its channels are for. If not, ffmpeg guesses.
pub(super) fn has_layout(stream: &Value) -> bool {
    stream["channel_layout"].as_str().is_some_and(|name| name != "unknown" && !name.ends_with(" channels"))
}

/// Refuses a format past our limits. With too many channels ffmpeg fails first, and doesn't say why.
pub(super) fn check_limits(stream: &Value) -> Result<(), AudioError> {
    let rate = stream["sample_rate"].as_str().and_then(|rate| rate.parse().ok());
    if let (Some(rate @ 1..), Some(channels @ 1..)) = (rate, stream["channels"].as_u64()) {
        Format::new(SampleRate(rate), channels as usize, Encoding::Float)?;
    }
    Ok(())
}

/// The depth at which the file clips, as far as ffprobe can tell.
pub(super) fn encoding(stream: &Value) -> Encoding {
    let text = |key| stream[key].as_str().unwrap_or_default();
    let bits = match (text("codec_name"), text("sample_fmt").trim_end_matches('p')) {
        ("pcm_alaw", _) => return Encoding::ALaw,
        ("pcm_mulaw", _) => return Encoding::MuLaw,
        ("mp2", _) => return Encoding::Lossy("MP2"),
        (_, "u8") => 8,
        (_, "s16") => 16,
        (_, "s32") => 32,
        (codec, _) => {
            let lossy = LOSSY.iter().find(|(start, _)| codec.starts_with(start));
            return lossy.map_or(Encoding::Float, |&(_, name)| Encoding::Lossy(name));
        }
    };
    let used = text("bits_per_raw_sample").parse().ok();
    Encoding::Integer(used.filter(|used| (2..bits).contains(used)).unwrap_or(bits))
}
