//! Examples of a sound, and the resolution at which others are compared with them.

use std::ops::Range;
use std::sync::Arc;

use super::background::spread;
use super::event::Region;
use crate::backend::{Compute, Job, Patch, Templates, Values};
use crate::dsp::{Pool, RowMap, Window, Windows};
use crate::invalid::Invalid;
use crate::settings::{FftSize, Transform};
use crate::tape::{Signal, Tape};
use crate::units::{Frame, Frames, Hz, SampleRate, Span};
const SIDE: usize = Templates::SIDE;

/// The columns of a patch that an example covers. The others are its surroundings.
const COVERED: f64 = 21.0;

/// Besides an example itself, these ratios of pitch and of pace are tried.
const VARIANTS: [[f64; 2]; 7] =
    [[1.0, 1.0], [1.025, 1.0], [0.975, 1.0], [1.05, 0.97], [0.95, 1.03], [1.0, 1.1], [1.0, 0.9]];

/// A box that shows what is wanted, or what isn't.
#[derive(Clone, Debug)]
pub(crate) struct Example {
    pub(crate) tape: Arc<Tape>,
    pub(crate) region: Region,
}

/// What to find more of. They keep what they have read, so their audio may go.
#[derive(Clone, Debug)]
pub(crate) struct Examples {
    pub(super) resolution: Resolution,
    wanted: Vec<Patch>,
    unwanted: Vec<Patch>,
}

impl Examples {
    /// The score from which a match is likely to be the same sound.
    pub(crate) const USUAL_SCORE: f32 = 0.7;

    const LONGEST_SECONDS: f64 = 60.0;

    /// The most of each kind that are used, and that are tried one by one.
    const MOST: usize = 64;
    const MOST_ALONE: usize = 9;
    /// An example that is more like its background than this needs to be told from it.
    const ALIKE: f32 = 0.5;

    pub(crate) fn new(wanted: &[Example], unwanted: &[Example]) -> Result<Self, Invalid> {
        let seconds_of =
            |example: &Example| example.tape.format().rate.seconds_from_frames(example.region.span.length());
        if wanted.iter().any(|example| seconds_of(example) > Self::LONGEST_SECONDS) {
            return Err(Invalid("an example is longer than the limit of 60 s".to_owned()));
        }
        let is_heard = |example: &&Example| {
            example.tape.heard_in(example.region.span.intersect(example.tape.span())) > Frames(0)
        };
        let wanted: Vec<_> = wanted.iter().filter(is_heard).take(Self::MOST).collect();
        let mut lengths: Vec<_> = wanted.iter().map(|example| seconds_of(example)).collect();
        lengths.sort_by(f64::total_cmp);
        let bands = wanted.iter().map(|example| example.region.band.unwrap_or_else(|| band_of(example)));
        let band = bands.reduce(|a, b| [Hz(a[0].0.min(b[0].0)), a[1].max(b[1])]);
        let Some((band, &seconds)) = band.zip(lengths.get(lengths.len() / 2)) else {
            return Err(Invalid("the example has no audio".to_owned()));
        };
        if wanted.iter().any(|example| band[0] >= example.tape.format().rate.nyquist()) {
            return Err(Invalid("the example's frequencies lie above Nyquist".to_owned()));
        }
        let (resolution, cpu) = (Resolution { seconds, band }, Compute::cpu());
        let patch = |example: &Example| resolution.patch(&cpu, &example.tape, example.region);
        let (examples, wanted) = (&wanted, Vec::from_iter(wanted.iter().copied().map(patch)));
        if wanted.iter().all(|patch| patch.as_flattened().iter().all(|&level| level == 0.0)) {
            return Err(Invalid("the example is silent".to_owned()));
        }
        let mut unwanted: Vec<_> =
            unwanted.iter().filter(is_heard).take(2 * Templates::BANK).map(patch).collect();
        unwanted.extend((unwanted.len() > 1).then(|| sum(&unwanted)));
        // A faint example is mostly its background, which would match wherever there is nothing else.
        let backgrounds =
            examples.iter().zip(&wanted).take(Self::MOST_ALONE).filter_map(|(example, patch)| {
                resolution
                    .background(&cpu, example)
                    .filter(|background| Templates::likeness(background, patch) > Self::ALIKE)
            });
        unwanted.extend(backgrounds);
        Ok(Self { resolution, wanted, unwanted })
    }

    /// The mean of the examples and of the `likely` matches in its variants, and each example alone.
    pub(super) fn templates(&self, likely: &[Patch]) -> Templates {
        let mean = sum(&[&self.wanted, likely].concat());
        let alone = self.wanted.iter().take(if self.wanted.len() > 1 { Self::MOST_ALONE } else { 0 });
        let variants = VARIANTS.iter().map(|&[pitch, pace]| self.resolution.varied(&mean, pitch, pace));
        Templates::new(&Vec::from_iter(variants.chain(alone.copied())), &self.unwanted)
    }
}

fn sum(patches: &[Patch]) -> Patch {
    std::array::from_fn(|row| {
        std::array::from_fn(|column| patches.iter().map(|patch| patch[row][column]).sum())
    })
}

/// The frequencies in which an example with no band has its sound.
fn band_of(Example { tape, region }: &Example) -> [Hz; 2] {
    const DEPTH: f32 = 3e-4;
    let (rate, span) = (tape.format().rate, region.span.intersect(tape.span()));
    let transform = Transform::plain(
        FftSize::near(rate.seconds_from_frames(span.length()) / 8.0, rate, 32, 4096).get(),
        Window::Hann,
    );
    let (whole, height, mut values) = ([Hz(0.0), rate.nyquist()], transform.bin_count(), Values::default());
    if span.length().count() < transform.size {
        return whole;
    }
    let windows = spread(span, transform.size, usize::MAX);
    let job = Job::new(transform, Signal::from_tape(tape, region.channel), windows)
        .pooled(windows.count.div_ceil(64), Pool::Mean);
    Compute::cpu().run(&job, &mut values);
    let of_bin = |bin: usize| {
        let mut powers = Vec::from_iter(values.singles()[bin..].iter().step_by(height).copied());
        powers.sort_by(f32::total_cmp);
        (powers[powers.len() - 1], powers[powers.len() / 4])
    };
    let bins: Vec<_> = (0..height).map(of_bin).collect();
    // What comes and goes counts before what is steady.
    let has_risen = |&(top, quiet): &(f32, f32)| top > 100.0 * quiet;
    let any_has_risen = bins.iter().filter(|bin| has_risen(bin)).count() >= 3;
    let tops: Vec<_> =
        bins.iter().map(|bin| if has_risen(bin) || !any_has_risen { bin.0 } else { 0.0 }).collect();
    let least = DEPTH * tops.iter().copied().fold(0.0, f32::max);
    let (first, last) = (tops.iter().position(|&top| top > least), tops.iter().rposition(|&top| top > least));
    first.zip(last).map_or(whole, |(first, last)| {
        [first as f64 - 0.5, last as f64 + 0.5]
            .map(|bin| Hz((bin * rate.hz() / transform.size as f64).clamp(0.0, rate.nyquist().0)))
    })
}

/// The length and the band of the examples, from which their patches' columns and rows follow.
#[derive(Clone, Copy, Debug)]
pub(super) struct Resolution {
    pub(super) seconds: f64,
    pub(super) band: [Hz; 2],
}

/// How a resolution's columns are made at one sample rate.
pub(super) struct Columns {
    pub(super) transform: Transform,
    hop: Frames,
    group: usize,
    rows: RowMap,
}

impl Resolution {
    /// Rows are even in the logarithm of the frequency plus this, so that the lowest aren't too thin.
    fn offset(self) -> f64 {
        self.band[1].0 / 8.0
    }

    /// That logarithm at the outer edges of the rows, which leave room for a change of pitch.
    fn ends(self) -> [f64; 2] {
        [self.band[0].0 / 1.06, self.band[1].0 * 1.06].map(|hz| (hz + self.offset()).ln())
    }

    fn hz_at(self, row: f64) -> f64 {
        let [low, high] = self.ends();
        (low + (high - low) * (row + 0.5) / SIDE as f64).exp() - self.offset()
    }

    fn row_at(self, hz: f64) -> f64 {
        let [low, high] = self.ends();
        ((hz + self.offset()).ln() - low) / (high - low) * SIDE as f64 - 0.5
    }

    pub(super) fn columns(self, rate: SampleRate) -> Columns {
        let width = self.hz_at(SIDE as f64) - self.hz_at(0.0);
        let window = (self.seconds / 3.0).min(256.0 / width).max((8.0 / width).min(self.seconds));
        let transform =
            Transform::plain(FftSize::near(window, rate, FftSize::MIN, 1 << 17).get(), Window::Hann);
        let (step, spacing) =
            ((self.seconds * rate.hz() / COVERED).max(1.0), transform.bins(rate).spacing().0);
        let group = (2.0 * step / transform.size as f64).ceil();
        let band = |row: usize| {
            let [low, high] = [-1.0, 1.0].map(|side| self.hz_at(row as f64 + side));
            let half = (high - low).max(spacing) / 2.0;
            [-half, half].map(|side| Hz(low.midpoint(high) + side))
        };
        Columns {
            transform,
            hop: Frames((step / group).round() as i64),
            group: group as usize,
            rows: RowMap::means(transform.bins(rate), (0..SIDE).map(band)),
        }
    }

    /// The patch around the middle of `region`, as it is compared.
    pub(super) fn patch(self, cpu: &Compute, tape: &Tape, region: Region) -> Patch {
        let (columns, middle) =
            (self.columns(tape.format().rate), Frame(region.span.start.0.midpoint(region.span.end.0)));
        let (start, mut values) = (middle - columns.middle_of_patch(), Values::default());
        cpu.run(&columns.job(Signal::from_tape(tape, region.channel), start, 0..SIDE as i64), &mut values);
        let mut patch: Patch =
            std::array::from_fn(|row| std::array::from_fn(|column| values.singles()[column * SIDE + row]));
        // Where there is no audio around it, the example is taken to lie in its own quietest levels.
        let is_heard = |column: usize| {
            let span = Span::at(start + columns.step() * column as i64, columns.length());
            let heard = tape.heard_in(span.intersect(tape.span()));
            heard == span.length() || heard * 2 > span.length() && (SIDE / 6..SIDE * 5 / 6).contains(&column)
        };
        let heard: [bool; SIDE] = std::array::from_fn(is_heard);
        let quietest = patch.map(|row| {
            row.into_iter()
                .zip(heard)
                .filter(|&(_, is_heard)| is_heard)
                .fold(f32::MAX, |least, (level, _)| least.min(level))
        });
        let mut sorted = quietest;
        sorted.sort_by(f32::total_cmp);
        for (row, quiet) in patch.iter_mut().zip(quietest).filter(|_| heard.contains(&true)) {
            row.iter_mut()
                .zip(heard)
                .filter(|(_, is_heard)| !is_heard)
                .for_each(|(level, _)| *level = quiet.min(sorted[SIDE / 2]));
        }
        Templates::prepared(&patch)
    }

    /// The usual levels around an example as a patch, unless the example doesn't rise above them.
    fn background(self, cpu: &Compute, Example { tape, region }: &Example) -> Option<Patch> {
        const LEAST_RISE: f32 = 7.0;
        let (columns, signal) = (self.columns(tape.format().rate), Signal::from_tape(tape, region.channel));
        let level_of_rows = |span: Span, rank: f32| -> Option<[f32; SIDE]> {
            let (size, mut values) = (columns.transform.size, Values::default());
            let span = tape
                .stretches(span.intersect(tape.span()))
                .into_iter()
                .max_by_key(|span| span.length())
                .filter(|span| span.length().count() >= size)?;
            cpu.run(
                &Job::new(columns.transform, signal, spread(span, size, SIDE))
                    .reduced_to(&columns.rows)
                    .in_decibels(),
                &mut values,
            );
            Some(std::array::from_fn(|row| {
                let mut levels = Vec::from_iter(values.singles()[row..].iter().step_by(SIDE).copied());
                let rank = (rank * levels.len() as f32) as usize;
                *levels.select_nth_unstable_by(rank, f32::total_cmp).1
            }))
        };
        let reach = region.span.length() * 8;
        let (usual, own) = (
            level_of_rows(Span::new(region.span.start - reach, region.span.end + reach), 0.4)?,
            level_of_rows(region.span, 0.7)?,
        );
        let has_risen = own.iter().zip(&usual).any(|(own, usual)| own - usual > LEAST_RISE);
        has_risen.then(|| Templates::prepared(&usual.map(|level| [level; SIDE])))
    }

    fn varied(self, patch: &Patch, pitch: f64, pace: f64) -> Patch {
        let between = |at: f64| {
            let at = at.clamp(0.0, SIDE as f64 - 1.0);
            let below = (at as usize).min(SIDE - 2);
            (below, (at - below as f64) as f32)
        };
        let middle = (SIDE - 1) as f64 / 2.0;
        std::array::from_fn(|row| {
            let (below, up) = between(self.row_at(self.hz_at(row as f64) / pitch));
            std::array::from_fn(|column| {
                let (left, right) = between(middle + (column as f64 - middle) / pace);
                let along = |row: &[f32; SIDE]| row[left] + right * (row[left + 1] - row[left]);
                along(&patch[below]) + up * (along(&patch[below + 1]) - along(&patch[below]))
            })
        })
    }
}

impl Columns {
    /// From one column to the next.
    pub(super) fn step(&self) -> Frames {
        self.hop * self.group as i64
    }

    /// The frames that one column reads.
    pub(super) fn length(&self) -> Frames {
        self.step() + Frames(self.transform.size as i64 - self.hop.0)
    }

    /// From the start of a patch's first column to its middle.
    pub(super) fn middle_of_patch(&self) -> Frames {
        Frames((self.step().0 * (SIDE as i64 - 1) + self.length().0) / 2)
    }

    /// The job for some of the columns that are counted from `start`.
    pub(super) fn job<'a>(&'a self, signal: Signal<'a>, start: Frame, columns: Range<i64>) -> Job<'a> {
        let windows = Windows {
            start: start + self.step() * columns.start,
            hop: self.hop,
            count: (columns.end - columns.start) as usize * self.group,
        };
        Job::new(self.transform, signal, windows)
            .pooled(self.group, Pool::Mean)
            .reduced_to(&self.rows)
            .in_decibels()
    }
}
