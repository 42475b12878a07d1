//! The measurements that `analyze` offers. Each has a name, a way to be taken, and a table.

use std::io;

use clap::ValueEnum;
use serde::Serialize;

use super::{bandwidth, distortion, loudness, octaves, peaks, transfer};
use crate::analysis::bands::Bands;
use crate::analysis::bandwidth::{Bandwidth, BandwidthSearch};
use crate::analysis::loudest::PerChannel;
use crate::analysis::sweep::Measurement;
use crate::backend::Compute;
use crate::cli::WrongCall;
use crate::cli::calibration::{BandReading, CalibrationFlags, ChannelReading};
use crate::cli::reader::Reader;
use crate::cli::request::Request;
use crate::cli::terminal::print_table;
use crate::settings::AnalysisSettings;
use crate::tape::Tape;
use crate::units::{Db, Frame};

/// What is measured without `--measure`.
pub(super) const DEFAULT: &str = "levels,bands,peaks,bandwidth,loudness";

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(super) enum Measure {
    Levels,
    Bands,
    Peaks,
    Bandwidth,
    Loudness,
    Octaves,
    Distortion,
    Transfer,
    All,
}

/// A measurement's result.
#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Finding {
    Levels(Vec<ChannelReading>),
    Bands([BandReading; 3]),
    Peaks(peaks::Found),
    Bandwidth(Bandwidth),
    Loudness(loudness::Found),
    Octaves(octaves::Found),
    Distortion(Box<distortion::Found>),
    Transfer(transfer::Found),
}

/// Refuses a calibration that none of the `wanted` measurements would use.
pub(super) fn check_calibration(wanted: &[Measure], flags: &CalibrationFlags) -> Result<(), WrongCall> {
    let has_spectrum = [Measure::Bands, Measure::Peaks, Measure::Octaves, Measure::Distortion, Measure::All];
    let corrects = has_spectrum.iter().any(|measure| wanted.contains(measure));
    flags.check_file(corrects, "bands, peaks, octaves and distortion")?;
    flags.check_offset(
        corrects || wanted.contains(&Measure::Levels),
        "levels, bands, peaks, octaves and distortion",
    )
}

/// Reads the source through once, and takes the `wanted` measurements on the way.
pub(super) fn take(
    wanted: &[Measure],
    reader: &mut Reader,
    request: &Request,
    compute: &mut Compute,
) -> anyhow::Result<Vec<Finding>> {
    let wants = |measure| wanted.contains(&measure) || wanted.contains(&Measure::All);
    let (format, start, settings) = (reader.tape().format(), reader.span().start, &request.analysis);
    let shelf = || BandwidthSearch::start(settings.channel, format, start);
    let (offset, response) = (request.calibration.spl_offset, request.calibration.response.as_ref());
    let bands = || {
        let bands = PerChannel::new(settings.channel, format.channels, |channel| {
            Bands::new(&AnalysisSettings { channel, ..*settings }, format.rate, start).corrected(response)
        });
        boxed(bands, move |levels| Finding::Bands(BandReading::all(levels, offset)))
    };
    // Under `all`, audio that can't have a transfer function is no failure.
    let (transfer, no_transfer) =
        match wants(Measure::Transfer).then(|| transfer::start(request, format, start)) {
            Some(Err(reason)) if !wanted.contains(&Measure::Transfer) => {
                (None, Some(Finding::Transfer(Err(reason).into())))
            }
            started => (started, None),
        };
    let under_way = [
        wants(Measure::Bands).then(|| Ok(bands())),
        wants(Measure::Peaks).then(|| peaks::start(request, format, start)),
        wants(Measure::Bandwidth).then(|| Ok(boxed(shelf(), Finding::Bandwidth))),
        wants(Measure::Loudness).then(|| loudness::start(request, format, start)),
        wants(Measure::Octaves).then(|| octaves::start(request, format, start)),
        wants(Measure::Distortion).then(|| Ok(distortion::start(request, format, start))),
        transfer.map(|started| Ok(started?)),
    ];
    let mut under_way = under_way.into_iter().flatten().collect::<anyhow::Result<Vec<_>>>()?;
    loop {
        let needed_from = under_way.iter().map(|one| one.needed_from()).fold(Frame(i64::MAX), Frame::min);
        let Some(end) = reader.next_batch(needed_from)? else { break };
        under_way.iter_mut().for_each(|one| one.add(compute, reader.tape(), end));
    }
    // The reader always measures levels, for its warning about the mix.
    let levels = wants(Measure::Levels)
        .then(|| Finding::Levels(ChannelReading::all(reader.levels().channels(), offset)));
    let others = under_way.into_iter().map(|one| one.finish(compute, reader.tape(), reader.span().end));
    Ok(levels.into_iter().chain(others).chain(no_transfer).collect())
}

impl Finding {
    /// Its key in JSON.
    pub(super) fn key(&self) -> &'static str {
        match self {
            Self::Levels(_) => "levels",
            Self::Bands(_) => "bands",
            Self::Peaks(_) => "peaks",
            Self::Bandwidth(_) => "bandwidth",
            Self::Loudness(_) => "loudness",
            Self::Octaves(_) => "octaves",
            Self::Distortion(_) => "distortion",
            Self::Transfer(_) => "transfer",
        }
    }

    pub(super) fn print(&self, request: &Request) -> io::Result<()> {
        let title = |name: &str| format!("{name}, channel {}", request.analysis.channel);
        let is_in_spl = request.calibration.spl_offset.is_some();
        match self {
            Self::Peaks(found) => found.print(request),
            Self::Loudness(found) => found.print(request),
            Self::Octaves(found) => found.print(request),
            Self::Distortion(found) => found.print(request),
            Self::Transfer(found) => found.print(request),
            Self::Levels(levels) if is_in_spl => {
                let headings =
                    ["Channel", "RMS dBFS", "RMS dB SPL", "Peak dBFS", "Peak dB SPL", "DC offset", "Clipped"];
                let row = |reading: &ChannelReading| {
                    let [channel, rms, peak, dc, clipped] = level_row(reading);
                    [channel, rms, digits(reading.rms_db_spl), peak, digits(reading.peak_db_spl), dc, clipped]
                };
                print_table(headings, 1, levels.iter().map(row))
            }
            Self::Bands(bands) if is_in_spl => {
                let row = |reading: &BandReading| {
                    let [name, from, to, dbfs] = band_row(reading);
                    [name, from, to, dbfs, digits(reading.db_spl.flatten())]
                };
                print_table([&title("Band"), "From", "To", "dBFS", "dB SPL"], 1, bands.iter().map(row))
            }
            Self::Levels(levels) => {
                let headings = ["Channel", "RMS dBFS", "Peak dBFS", "DC offset", "Clipped"];
                print_table(headings, 1, levels.iter().map(level_row))
            }
            Self::Bands(bands) => {
                print_table([&title("Band"), "From", "To", "dBFS"], 1, bands.iter().map(band_row))
            }
            Self::Bandwidth(found) => bandwidth::print(*found, request),
        }
    }
}

fn level_row(ChannelReading { level, .. }: &ChannelReading) -> [String; 5] {
    [
        level.channel.to_string(),
        format!("{:.2}", level.rms_dbfs),
        format!("{:.2}", level.peak_dbfs),
        // Adding zero turns −0 into 0.
        format!("{:.6}", (level.dc_offset * 1e6).round() / 1e6 + 0.0),
        level.clipped.to_string(),
    ]
}

fn band_row(BandReading { level: band, .. }: &BandReading) -> [String; 4] {
    [band.name.to_owned(), band.from_hz.to_string(), band.to_hz.to_string(), digits(band.dbfs)]
}

fn digits(level: Option<Db>) -> String {
    level.map_or("none".to_owned(), |level| format!("{level:.2}"))
}

/// A [`Measurement`] of any kind, so that one list can hold them all.
pub(super) trait UnderWay {
    fn add(&mut self, compute: &mut Compute, tape: &Tape, end: Frame);
    fn needed_from(&self) -> Frame;
    fn finish(self: Box<Self>, compute: &mut Compute, tape: &Tape, end: Frame) -> Finding;
}

pub(super) fn boxed<M: Measurement + 'static>(
    measurement: M,
    name: impl FnOnce(M::Result) -> Finding + 'static,
) -> Box<dyn UnderWay> {
    Box::new((measurement, name))
}

impl<M: Measurement, F: FnOnce(M::Result) -> Finding> UnderWay for (M, F) {
    fn add(&mut self, compute: &mut Compute, tape: &Tape, end: Frame) {
        self.0.add(compute, tape, end);
    }

    fn needed_from(&self) -> Frame {
        self.0.needed_from()
    }

    fn finish(self: Box<Self>, compute: &mut Compute, tape: &Tape, end: Frame) -> Finding {
        (self.1)(self.0.finish(compute, tape, end))
    }
}
