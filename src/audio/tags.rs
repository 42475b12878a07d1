//! What a file says of itself beside its samples: GUANO, an AudioMoth's comment and Broadcast WAV's `bext`.

use std::fmt::Write;

use jiff::SignedDuration;
use jiff::civil::Time;

use crate::calibration::{Calibration, check_spl_offset};
use crate::clock::{Stamp, TimeOrigin};
use crate::settings::Channel;
use crate::units::{Frame, SampleRate};

/// Where a `bext` chunk has its originator, date, time and count of samples since midnight, and its least length.
const BEXT_ORIGINATOR: usize = 256;
const BEXT_DATE: usize = 320;
const BEXT_TIME: usize = 330;
const BEXT_SAMPLES: usize = 338;
const BEXT_BYTES: usize = 602;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Tags {
    pub(crate) stamp: Option<Stamp>,
    /// Each with the channels that it is for.
    pub(crate) calibrations: Vec<(Vec<Channel>, Calibration)>,
    /// Only a file that Hertzfall recorded into a folder has one.
    pub(crate) sequence: Option<Sequence>,
}

/// A file's place in a recording that was split.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Sequence {
    /// A random number that the files of one take share.
    pub(crate) take: u32,
    pub(crate) frame: Frame,
    /// The name that the file was given.
    pub(crate) name: String,
}

impl Tags {
    pub(crate) fn calibration(&self, channel: Channel) -> Calibration {
        let found = self.calibrations.iter().find(|(channels, _)| channels.contains(&channel));
        found.map(|(_, calibration)| calibration.clone()).unwrap_or_default()
    }

    /// Tags with the calibration of each of so many channels, and of what is made of them.
    pub(crate) fn calibrated(count: usize, of: impl Fn(Channel) -> Calibration) -> Self {
        let mut tags = Self::default();
        for channel in
            [Channel::Loudest, Channel::Mix, Channel::Side].into_iter().chain((0..count).map(Channel::Index))
        {
            let calibration = of(channel);
            match tags.calibrations.iter_mut().find(|(_, known)| *known == calibration) {
                Some((channels, _)) => channels.push(channel),
                None if calibration == Calibration::default() => {}
                None => tags.calibrations.push((vec![channel], calibration)),
            }
        }
        tags
    }

    pub(super) fn from_guano(text: &str) -> Self {
        let mut calibrations: Vec<(_, Calibration)> = guano_field(text, "Hertzfall|Calibration")
            .and_then(|json| serde_json::from_str(json).ok())
            .unwrap_or_default();
        calibrations.retain(|(_, one)| one.spl_offset.is_none_or(|offset| check_spl_offset(offset).is_ok()));
        Self {
            stamp: guano_field(text, "Timestamp").and_then(|text| Stamp::from_iso(text, TimeOrigin::Guano)),
            calibrations,
            sequence: guano_field(text, "Hertzfall|Sequence")
                .and_then(|json| serde_json::from_str(json).ok()),
        }
    }

    /// `None` if there is nothing to say.
    pub(super) fn guano(&self, rate: SampleRate) -> Option<String> {
        let calibrations = Some(&self.calibrations).filter(|all| !all.is_empty());
        let fields = [
            ("Timestamp", self.stamp.map(|stamp| format!("{stamp:.6}"))),
            (
                "Hertzfall|Sequence",
                self.sequence.as_ref().and_then(|sequence| serde_json::to_string(sequence).ok()),
            ),
            ("Hertzfall|Calibration", calibrations.and_then(|all| serde_json::to_string(all).ok())),
        ];
        let mut text = format!("GUANO|Version: 1.0\nMake: Hertzfall\nSamplerate: {}\n", rate.0);
        for (key, value) in fields {
            if let Some(value) = value {
                writeln!(text, "{key}: {value}").ok()?;
            }
        }
        (*self != Self::default()).then_some(text)
    }

    /// The date, the time and the samples since midnight, as Broadcast WAV has them.
    pub(super) fn bext_fields(&self, rate: SampleRate) -> Option<(String, String, u64)> {
        let time = self.stamp?.time;
        let samples = (time.time().duration_since(Time::midnight()).as_secs_f64() * rate.hz()).round() as u64;
        Some((time.strftime("%Y-%m-%d").to_string(), time.strftime("%H:%M:%S").to_string(), samples))
    }

    pub(super) fn bext(&self, rate: SampleRate) -> Option<Vec<u8>> {
        let (date, time, samples) = self.bext_fields(rate)?;
        let mut chunk = vec![0; BEXT_BYTES];
        for (at, field) in [
            (BEXT_ORIGINATOR, b"Hertzfall".as_slice()),
            (BEXT_DATE, date.as_bytes()),
            (BEXT_TIME, time.as_bytes()),
            (BEXT_SAMPLES, &samples.to_le_bytes()),
        ] {
            chunk[at..at + field.len()].copy_from_slice(field);
        }
        Some(chunk)
    }
}

pub(super) fn guano_field<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    let mut fields = text.lines().filter_map(|line| line.split_once(':'));
    fields
        .find(|(own, _)| own.trim().eq_ignore_ascii_case(key))
        .map(|(_, value)| value.trim_matches([' ', '\t', '\r', '\0']))
}

/// Reads `Recorded at 21:30:00 01/06/2024 (UTC+1)`, which an AudioMoth writes with the day first.
pub(super) fn audiomoth_stamp(comment: &str) -> Option<Stamp> {
    let mut words = comment.strip_prefix("Recorded at ")?.split_whitespace();
    let (time, date) = (words.next()?, jiff::civil::Date::strptime("%d/%m/%Y", words.next()?).ok()?);
    let zone = words.next().and_then(|word| word.strip_prefix('(')?.split(')').next()).unwrap_or_default();
    Stamp::from_iso(&format!("{date}T{time}{zone}"), TimeOrigin::AudioMoth)
}

/// The count of samples is the more exact, but counts only where it agrees with the time: it may be timecode.
pub(super) fn bext_stamp(chunk: &[u8], rate: SampleRate) -> Option<Stamp> {
    // The standard allows any separator.
    let text = |at: usize, length: usize, separator: &str| {
        let field = str::from_utf8(chunk.get(at..at + length)?).ok()?;
        Some(field.replace(|letter: char| !letter.is_ascii_digit(), separator))
    };
    let date = text(BEXT_DATE, 10, "-")?;
    let samples = u64::from_le_bytes(*chunk.get(BEXT_SAMPLES..)?.first_chunk()?);
    let since_midnight =
        Some(samples as f64 / rate.hz()).filter(|seconds| samples > 0 && *seconds < 86_400.0);
    let midnight = Stamp::from_iso(&format!("{date}T00:00:00"), TimeOrigin::Bwf)?;
    let counted = since_midnight.map(|seconds| Stamp {
        time: midnight.time + SignedDuration::from_secs_f64(seconds),
        resolution: Stamp::EXACT,
        ..midnight
    });
    let Some(stated) = Stamp::from_iso(&format!("{date}T{}", text(BEXT_TIME, 8, ":")?), TimeOrigin::Bwf)
    else {
        return counted;
    };
    // A count of whole seconds was most likely rounded too.
    let is_finer = |counted: &Stamp| {
        counted.time.duration_since(stated.time).abs().as_secs_f64() < 2.0 && counted.time != stated.time
    };
    Some(counted.filter(is_finer).unwrap_or(stated))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fuzz;

    const RATE: SampleRate = SampleRate(48_000);

    fn tags() -> Tags {
        let offset =
            |channel| Calibration { spl_offset: (channel != Channel::Side).then_some(120.5), response: None };
        Tags {
            stamp: Stamp::from_iso("2024-06-01T21:30:05.250000+02:00", TimeOrigin::Guano),
            sequence: Some(Sequence { take: 7, frame: Frame(1 << 40), name: "a:\nb.wav".to_owned() }),
            ..Tags::calibrated(2, offset)
        }
    }

    #[test]
    fn what_is_written_is_read_back() {
        assert_eq!(Tags::from_guano(&tags().guano(RATE).unwrap()), tags());
        assert_eq!(
            bext_stamp(&tags().bext(RATE).unwrap(), RATE).unwrap().to_string(),
            "2024-06-01T21:30:05.25"
        );
        assert_eq!(Tags::default().guano(RATE), None);
    }

    #[test]
    fn damaged_tags_give_a_usable_stamp_or_none() {
        let comment = b"Recorded at 21:30:05 01/06/2024 (UTC-3:30) by AudioMoth".to_vec();
        let originals = [
            tags().guano(RATE).unwrap().into_bytes(),
            tags().bext(RATE).unwrap()[BEXT_DATE..].to_vec(),
            comment,
        ];
        fuzz::check(&originals, 2000, |bytes| {
            let (text, bext) = (String::from_utf8_lossy(bytes), [&[0; BEXT_DATE], bytes].concat());
            for stamp in [Tags::from_guano(&text).stamp, audiomoth_stamp(&text), bext_stamp(&bext, RATE)]
                .into_iter()
                .flatten()
            {
                assert_eq!(
                    Stamp::from_iso(&stamp.to_string(), stamp.origin).map(|read| read.time),
                    Some(stamp.time)
                );
            }
        });
    }
}
