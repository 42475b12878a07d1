//! The measurement itself.

use serde::Serialize;

use super::depth::Depth;
use super::holes::HoleSearch;
use super::shelf::{End, Profile};
use crate::backend::{Compute, Values};
use crate::dsp::Window;
use crate::measure::Measurement;
use crate::measure::average::{Average, WholeWindows};
use crate::measure::loudest::{Greatest, PerChannel};
use crate::settings::{Channel, FftSize, Transform};
use crate::tape::{Encoding, Format, Tape};
use crate::units::{Frame, Frames, Hz};

/// The window's length in seconds, which makes bins about 12 Hz wide at any rate.
const WINDOW_SECONDS: f64 = 0.085;
/// Its side lobes lie below every level that counts, so that the skirts of tones can't pass for a plateau.
const WINDOW: Window = Window::Kaiser(20.0);

/// Evidence of what audio has been through. Scripts rely on the names of these fields.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct Bandwidth {
    /// `None` when the spectrum has no shelf.
    pub(crate) cutoff_hz: Option<Hz>,
    /// Where the spectrum plunges just under Nyquist, as a resampler or a converter makes it.
    pub(crate) resampler_edge_hz: Option<Hz>,
    /// The frequency above which the treble comes and goes, and the share of the time for which it is gone.
    pub(crate) holes_from_hz: Option<Hz>,
    pub(crate) holes_share: Option<f64>,
    /// The bits that the samples need, if they are integers of up to 24, and the bits that they are stored in.
    pub(crate) bits_used: Option<u32>,
    pub(crate) bits_stored: Option<u32>,
}

impl Bandwidth {
    /// The cutoff, such as `16.0 kHz`.
    pub(crate) fn label(self) -> Option<String> {
        self.cutoff_hz.map(kilohertz)
    }

    /// A heading and an explanation for each finding. The first is always about the shelf.
    pub(crate) fn evidence(self) -> Vec<(String, &'static str)> {
        let shelf = match self.label() {
            Some(cutoff) => (format!("Shelf at {cutoff}"), "as a lossy encoder or a steep filter leaves"),
            None => ("No shelf found".to_owned(), "which doesn't rule out lossy encoding"),
        };
        let edge = self.resampler_edge_hz.map(|hz| {
            (
                format!("Edge at {}", kilohertz(hz)),
                "just under Nyquist, as an honest resampler or converter leaves",
            )
        });
        let holes = self.holes_from_hz.zip(self.holes_share).map(|(hz, share)| {
            let heading = format!("Holes above {} for {:.0}% of the time", kilohertz(hz), 100.0 * share);
            (heading, "as an encoder leaves where it drops a band")
        });
        let is_padded = |used: &u32| self.bits_stored.is_none_or(|stored| *used < stored);
        let bits = self.bits_used.filter(is_padded).map(|used| {
            let stored = self.bits_stored.map_or(String::new(), |stored| format!(" of {stored}"));
            (format!("{used}{stored} bits in use"), "as padding from a lower depth leaves")
        });
        [shelf].into_iter().chain(edge).chain(holes).chain(bits).collect()
    }
}

impl Greatest for Bandwidth {
    /// Evidence in either counts.
    fn greater(self, other: Self) -> Self {
        let higher = |a: Option<Hz>, b: Option<Hz>| if b > a { b } else { a };
        Self {
            cutoff_hz: higher(self.cutoff_hz, other.cutoff_hz),
            resampler_edge_hz: higher(self.resampler_edge_hz, other.resampler_edge_hz),
            bits_used: self.bits_used.max(other.bits_used),
            ..if other.holes_share > self.holes_share { other } else { self }
        }
    }
}

/// To the 100 Hz that these frequencies are good for.
fn kilohertz(Hz(hz): Hz) -> String {
    format!("{:.1} kHz", hz / 1000.0)
}

/// Gathers the evidence in a span, with transforms of its own.
pub(crate) struct BandwidthSearch {
    format: Format,
    average: Average,
    /// A sample of the windows, and the sum of each bin's level in them.
    sampled: WholeWindows,
    level_sums: Vec<f64>,
    sample_size: usize,
    holes: HoleSearch,
    depth: Depth,
    values: Values,
}

impl BandwidthSearch {
    /// The search of the span that begins at `start`.
    pub(crate) fn start(channel: Channel, format: Format, start: Frame) -> PerChannel<Self> {
        PerChannel::new(channel, format.channels, |channel| Self::new(channel, format, start))
    }

    fn new(channel: Channel, format: Format, start: Frame) -> Self {
        let size = FftSize::near(WINDOW_SECONDS, format.rate, 256, FftSize::MAX).get();
        let transform = Transform::plain(size, WINDOW);
        Self {
            format,
            average: Average::new(transform, Frames::of(size / 2), channel, start),
            sampled: WholeWindows::new(transform, Frames::of(2 * size), channel, start),
            level_sums: vec![0.0; transform.bin_count()],
            sample_size: 0,
            holes: HoleSearch::new(channel, format.rate, start),
            depth: Depth::new(channel, start),
            values: Values::default(),
        }
    }
}

impl Measurement for BandwidthSearch {
    type Result = Bandwidth;

    fn add(&mut self, compute: &Compute, tape: &Tape, end: Frame) {
        self.average.add(compute, tape, end);
        self.sampled.advance(tape, end, |job| {
            compute.run(&job.in_decibels(), &mut self.values);
            let mut column = Vec::new();
            for index in 0..self.values.column_count() {
                self.values.copy_column(index, &mut column);
                self.level_sums.iter_mut().zip(&column).for_each(|(sum, level)| *sum += level);
                self.sample_size += 1;
            }
        });
        self.holes.add(compute, tape, end);
        self.depth.add(tape, end);
    }

    fn needed_from(&self) -> Frame {
        self.average.needed_from().min(self.sampled.needed_from()).min(self.holes.needed_from())
    }

    /// Audio shorter than one window is too little evidence, and has no shelf.
    fn finish(mut self, compute: &Compute, tape: &Tape, end: Frame) -> Bandwidth {
        self.add(compute, tape, end);
        let mean = self
            .average
            .finish(compute, tape, end)
            .filter(|mean| mean.transform.size == mean.transform.length);
        let usual = self.level_sums.iter().map(|sum| sum / self.sample_size.max(1) as f64).collect();
        let end = mean.and_then(|mean| Profile::of(&mean, self.format.rate).end(usual));
        let (holes_from_hz, holes_share) = self.holes.holes().unzip();
        Bandwidth {
            cutoff_hz: end.and_then(|end| if let End::Shelf(hz) = end { Some(hz) } else { None }),
            resampler_edge_hz: end
                .and_then(|end| if let End::NearNyquist(hz) = end { Some(hz) } else { None }),
            holes_from_hz,
            holes_share,
            bits_used: self.depth.bits(),
            bits_stored: if let Encoding::Integer(bits) = self.format.encoding { Some(bits) } else { None },
        }
    }
}
