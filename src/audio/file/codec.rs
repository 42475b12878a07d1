//! Symphonia's decoders, with libopus among them.

use std::sync::LazyLock;

use symphonia::core::codecs::audio::well_known::*;
use symphonia::core::codecs::audio::{AudioCodecId, AudioCodecParameters, AudioDecoder};
use symphonia::core::codecs::registry::CodecRegistry;
use symphonia::core::errors::Error;
use symphonia_adapter_libopus::OpusDecoder;

use super::bytes::unreadable;
use super::refusal::failed;
use crate::audio::AudioError;
use crate::tape::Encoding;

static CODECS: LazyLock<CodecRegistry> = LazyLock::new(|| {
    let mut codecs = CodecRegistry::new();
    symphonia::default::register_enabled_codecs(&mut codecs);
    codecs.register_audio_decoder::<OpusDecoder>();
    codecs
});

pub(super) fn decoder(codec: &AudioCodecParameters) -> Result<Box<dyn AudioDecoder>, Error> {
    CODECS.make_audio_decoder(codec, &Default::default())
}

/// What to call audio in this codec when no decoder takes it.
pub(super) fn name_when_refused(codec: AudioCodecId) -> Option<&'static str> {
    Some(match codec {
        CODEC_ID_AAC => "AAC other than AAC-LC in one or two channels",
        CODEC_ID_OPUS => "Opus in more than two channels",
        CODEC_ID_AC3 | CODEC_ID_EAC3 => "AC-3",
        CODEC_ID_DCA => "DTS",
        CODEC_ID_TRUEHD => "TrueHD",
        CODEC_ID_WAVPACK => "WavPack",
        CODEC_ID_SPEEX => "Speex",
        _ => return None,
    })
}

/// The name of a lossy codec that decodes to floats.
pub(super) fn lossy_name(codec: AudioCodecId) -> Option<&'static str> {
    Some(match codec {
        CODEC_ID_MP1 => "MP1",
        CODEC_ID_MP2 => "MP2",
        CODEC_ID_MP3 => "MP3",
        CODEC_ID_AAC => "AAC",
        CODEC_ID_OPUS => "Opus",
        CODEC_ID_VORBIS => "Vorbis",
        _ => return None,
    })
}

/// The encoding of a codec that decodes to integers.
pub(super) fn integer_encoding(codec: &AudioCodecParameters) -> Encoding {
    let bits = match codec.codec {
        CODEC_ID_PCM_ALAW => return Encoding::ALaw,
        CODEC_ID_PCM_MULAW => return Encoding::MuLaw,
        CODEC_ID_ALAC => codec.extra_data.as_deref().and_then(alac_depth),
        CODEC_ID_ADPCM_IMA_QT | CODEC_ID_ADPCM_IMA_WAV | CODEC_ID_ADPCM_MS => None,
        _ => codec.bits_per_sample,
    };
    // ADPCM decodes to 16 bits.
    Encoding::Integer(bits.filter(|bits| (2..=32).contains(bits)).unwrap_or(16))
}

/// The bit depth in ALAC's configuration record, which CAF files put after two 12-byte headers.
fn alac_depth(record: &[u8]) -> Option<u32> {
    let headers = if record.get(4..8)? == b"frma" { 24 } else { 0 };
    record.get(headers + 5).map(|&bits| bits.into())
}

/// One of symphonia's errors, in words for the user.
pub(super) fn describe(error: Error) -> AudioError {
    match error {
        Error::IoError(error) => unreadable(error),
        Error::Unsupported(what) | Error::DecodeError(what) => {
            failed(format!("the file is damaged, or of a kind that is not supported ({what})"))
        }
        other => failed(format!("the file can't be read: {other}")),
    }
}
