//! Band levels at regular intervals.

use super::powers::BandPowers;
use super::{BandLevel, Bands};
use crate::backend::Compute;
use crate::calibration::ResponseCurve;
use crate::dsp::{Grid, Windows};
use crate::measure::Measurement;
use crate::settings::AnalysisSettings;
use crate::tape::{Signal, Tape};
use crate::units::{Frame, Frames, SampleRate, Span};

/// The band levels of one stretch of a stream after another.
///
/// Cutting a stretch out, as [`Bands`] does, would spread each tone over the other bands. These levels are the
/// mean of the windows centred in the stretch that lie inside the audio and touch no gap.
pub(crate) struct IntervalBands {
    settings: AnalysisSettings,
    rate: SampleRate,
    response: Option<ResponseCurve>,
    powers: BandPowers,
    grid: Grid,
    /// The grid is laid from here.
    origin: Frame,
    sums: [f64; 3],
    count: usize,
}

impl IntervalBands {
    pub(crate) fn new(
        settings: &AnalysisSettings,
        response: Option<&ResponseCurve>,
        rate: SampleRate,
        origin: Frame,
    ) -> Self {
        let mut powers = BandPowers::new(settings.transform(rate), rate, settings.crossovers);
        powers.correct(response);
        Self {
            settings: *settings,
            rate,
            response: response.cloned(),
            powers,
            grid: settings.grid(rate),
            origin,
            sums: [0.0; 3],
            count: 0,
        }
    }

    /// How far beyond a stretch its windows read.
    pub(crate) fn lookahead(&self) -> Frames {
        Frames(self.grid.size.0 / 2 + 1)
    }

    /// Adds the windows that are centred in `part` of the `audio`.
    pub(crate) fn add(&mut self, compute: &Compute, tape: &Tape, part: Span, audio: Span) {
        let index = |frame: Frame| self.grid.first_from(Frame(0) + (frame - self.origin));
        let run = self.grid.windows(index(part.start)..index(part.end));
        let run = Windows { start: self.origin + (run.start - Frame(0)), ..run };
        self.add_whole(compute, tape, run, audio);
    }

    fn add_whole(&mut self, compute: &Compute, tape: &Tape, run: Windows, audio: Span) {
        let (transform, signal) =
            (self.settings.transform(self.rate), Signal::from_tape(tape, self.settings.channel));
        for (index, powers) in self.powers.each(compute, signal, run).into_iter().enumerate() {
            let read = run.part(index..index + 1).span(transform.size);
            if read.intersect(audio) == read && !tape.has_gap_in(read) {
                self.sums.iter_mut().zip(powers).for_each(|(sum, power)| *sum += power);
                self.count += 1;
            }
        }
    }

    /// The levels of `stretch`, whose parts have all been added. The next stretch starts afresh.
    pub(crate) fn take(
        &mut self,
        compute: &Compute,
        tape: &Tape,
        stretch: Span,
        audio: Span,
    ) -> [BandLevel; 3] {
        if self.count == 0 {
            // A stretch shorter than the hop takes the window around its middle.
            let start = stretch.start + Frames((stretch.length().0 - self.grid.size.0) / 2);
            self.add_whole(compute, tape, Windows { start, hop: self.grid.hop, count: 1 }, audio);
        }
        let (sums, count) = (std::mem::take(&mut self.sums), std::mem::take(&mut self.count));
        if count == 0 {
            let start = stretch.start.max(tape.span().start);
            let bands = Bands::new(&self.settings, self.rate, start).corrected(self.response.as_ref());
            return bands.finish(compute, tape, stretch.end);
        }
        BandLevel::of(self.settings.crossovers.edges(self.rate), Some(sums.map(|sum| sum / count as f64)))
    }
}
