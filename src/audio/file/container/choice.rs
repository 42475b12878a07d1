//! Which of a container's tracks is read.

use symphonia::core::formats::{FormatReader, Track, TrackType};

use crate::audio::file::kind::Kind;
use crate::audio::file::refusal::Refusal;
use crate::audio::file::{Location, Tracks, ffmpeg, tracks};

/// The audio tracks, and the id of the chosen one if there are several.
///
/// Symphonia knows neither which of an MP4's tracks is the default nor, often, which of a Matroska file's, and it
/// doesn't count those in codecs that it has never heard of. So ffprobe is asked, if it is there.
pub(super) fn choose(
    reader: &dyn FormatReader,
    kind: Kind,
    location: &Location,
) -> Result<(Tracks, Option<u32>), Refusal> {
    let is_audio = |track: &&Track| track.codec_params.as_ref().is_some_and(|codec| codec.is_audio());
    let audio: Vec<_> = reader.tracks().iter().filter(is_audio).collect();
    let has_unknown = reader.tracks().iter().any(|track| track.codec_params.is_none());
    if audio.len() < 2 && !has_unknown {
        return Ok((Tracks::default(), None));
    }
    let own = || {
        let default = reader.default_track(TrackType::Audio).map(|track| track.id);
        Tracks {
            names: audio.iter().map(|track| tracks::name([track.language.as_deref()])).collect(),
            chosen: audio.iter().position(|track| Some(track.id) == default).unwrap_or(0),
        }
    };
    let tracks = ffmpeg::tracks(location).unwrap_or_else(own).choose(location.track)?;
    match audio.get(tracks.chosen).filter(|_| tracks.names.len() == audio.len()) {
        Some(track) => Ok((tracks, Some(track.id))),
        None => Err(Refusal::foreign(format!("{} with audio in a codec that isn't built in", kind.name()))),
    }
}
