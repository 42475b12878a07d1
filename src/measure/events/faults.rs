//! Finds clipping and dropouts in the samples themselves.

use std::ops::Range;

use super::event::EventKind;
use super::finder::Stretch;
use crate::settings::Channel;
use crate::tape::{Signal, Tape};
use crate::units::{Frame, Frames, SampleRate, Span};
/// The frames that are looked at together, and those on either side that they are judged by.
const BLOCK: i64 = 4096;
const CONTEXT: i64 = 1024;

/// The fewest samples in a row that are clipping, and a dropout.
const CLIPPED_RUN: usize = 3;
const SILENT_RUN: usize = 16;

/// Clipping within this many seconds is one event, and zeros for longer than that many are a pause.
const CLIPPING_PAUSE: f64 = 0.1;
const LONGEST_DROPOUT: f64 = 1.0;

/// Zeros are a dropout only between sound of at least this RMS amplitude, in which they can't come by chance.
const LEAST_SIGNAL: f64 = 3e-4;

/// The order of the filter that predicts each sample, and how many times its usual error a break makes.
const ORDER: usize = 8;
const SURPRISE: f64 = 14.0;

pub(super) struct SampleFaults {
    channel: Channel,
    finds_clipping: bool,
    finds_dropouts: bool,
    next: Frame,
    pub(super) found: Vec<(EventKind, Channel, Span)>,
}

impl SampleFaults {
    pub(super) fn new(channel: Channel, kinds: &[EventKind]) -> Self {
        let [finds_clipping, finds_dropouts] =
            [EventKind::Clipping, EventKind::Dropout].map(|kind| kinds.contains(&kind));
        Self { channel, finds_clipping, finds_dropouts, next: Frame(0), found: Vec::new() }
    }

    pub(super) fn advance(&mut self, tape: &Tape, stretch: Stretch, until: Frame) {
        let format = tape.format();
        let margin = if stretch.is_open {
            format.rate.frames_from_seconds(LONGEST_DROPOUT) + Frames(BLOCK + CONTEXT)
        } else {
            Frames(0)
        };
        self.next = self.next.max(stretch.span.start);
        let mut scratch = Vec::new();
        while (self.finds_clipping || self.finds_dropouts) && self.next < until.min(stretch.span.end - margin)
        {
            let block = Span::at(self.next, Frames(BLOCK)).intersect(stretch.span);
            let read =
                Span::new(block.start - Frames(CONTEXT), block.end + Frames(CONTEXT)).intersect(stretch.span);
            // A mix hides what each channel suffers.
            let own = if let Channel::Index(_) = self.channel { self.channel } else { Channel::Loudest };
            for channel in own.parts(format.channels) {
                let signal = Signal::from_tape(tape, channel).within(stretch.span);
                let (samples, inner) = (
                    signal.borrow(read, &mut scratch),
                    (block.start - read.start).count()..(block.end - read.start).count(),
                );
                let frame = |index: usize| read.start + Frames::of(index);
                if self.finds_clipping {
                    let is_clipped = |sample: f32| {
                        sample >= format.encoding.ceiling() || sample <= format.encoding.floor()
                    };
                    for run in runs(samples, is_clipped).filter(|run| {
                        run.len() >= CLIPPED_RUN && run.start < inner.end && run.end > inner.start
                    }) {
                        self.note(
                            EventKind::Clipping,
                            channel,
                            Span::new(frame(run.start), frame(run.end)),
                            format.rate.frames_from_seconds(CLIPPING_PAUSE),
                        );
                    }
                }
                if self.finds_dropouts {
                    let silences = runs(samples, |sample| sample == 0.0)
                        .filter(|run| run.len() >= SILENT_RUN && inner.contains(&run.start));
                    let silences = silences.filter_map(|run| dropout(signal, frame(run.start), format.rate));
                    let breaks =
                        break_in(samples, inner.clone()).map(|index| Span::at(frame(index), Frames(1)));
                    Vec::from_iter(silences.chain(breaks)).into_iter().for_each(|span| {
                        self.note(EventKind::Dropout, channel, span, Frames(2 * ORDER as i64))
                    });
                }
            }
            self.next = block.end;
        }
    }

    /// It joins one of its kind that lies within `pause`, on any channel.
    fn note(&mut self, kind: EventKind, channel: Channel, span: Span, pause: Frames) {
        let is_near = |(known, _, other): &&mut (_, _, Span)| {
            *known == kind && span.start <= other.end + pause && other.start <= span.end + pause
        };
        match self.found.iter_mut().rev().take(64).find(is_near) {
            Some((_, known, other)) => {
                *other = Span::new(other.start.min(span.start), other.end.max(span.end));
                if *known != channel {
                    *known = Channel::Loudest;
                }
            }
            None => self.found.push((kind, channel, span)),
        }
    }
}

fn runs(samples: &[f32], test: impl Fn(f32) -> bool) -> impl Iterator<Item = Range<usize>> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let start = next + samples[next..].iter().position(|&sample| test(sample))?;
        next = start + samples[start..].iter().take_while(|&&sample| test(sample)).count();
        Some(start..next)
    })
}

fn rms<T: Copy + Into<f64>>(values: &[T]) -> f64 {
    (values.iter().map(|&value| value.into().powi(2)).sum::<f64>() / values.len().max(1) as f64).sqrt()
}

/// The zeros from `start` on, if sound stops and starts again at them with no fade.
fn dropout(signal: Signal<'_>, start: Frame, rate: SampleRate) -> Option<Span> {
    let read = |span: Span| signal.borrow(span, &mut Vec::new()).to_vec();
    let is_abrupt = |far: &[f32], near: &[f32]| rms(near) > LEAST_SIGNAL.max(0.1 * rms(far));
    let (context, near) = (CONTEXT as usize, 2 * SILENT_RUN);
    let before = read(Span::new(start - Frames(CONTEXT), start));
    if !is_abrupt(&before, &before[context - near..]) {
        return None;
    }
    let end = start
        + Frames::of(
            read(Span::at(start, rate.frames_from_seconds(LONGEST_DROPOUT)))
                .iter()
                .position(|&sample| sample != 0.0)?,
        );
    let after = read(Span::at(end, Frames(CONTEXT)));
    is_abrupt(&after, &after[..near]).then(|| Span::new(start, end))
}

/// The index in `inner` of a lone sample that those before it don't predict, with like sound on both sides.
fn break_in(samples: &[f32], inner: Range<usize>) -> Option<usize> {
    let filter = predictor(samples)?;
    let error = |run: &[f32; ORDER + 1]| {
        run.iter().rev().zip(&filter).map(|(&sample, weight)| f64::from(sample) * weight).sum::<f64>()
    };
    let errors: Vec<f64> = [0.0; ORDER].into_iter().chain(samples.array_windows().map(error)).collect();
    let worst = inner.max_by(|&a, &b| errors[a].abs().total_cmp(&errors[b].abs()))?;
    let reach = CONTEXT as usize - 2 * ORDER;
    let sides =
        [worst.checked_sub(reach + ORDER)?..worst - ORDER, worst + ORDER + 1..worst + ORDER + 1 + reach];
    let [usual, level] =
        [sides.clone().map(|side| errors.get(side).map(rms)), sides.map(|side| samples.get(side).map(rms))];
    let (usual, level) = ([usual[0]?, usual[1]?], [level[0]?, level[1]?]);
    let is_alike = |[a, b]: [f64; 2]| a < 2.0 * b && b < 2.0 * a;
    let is_break = errors[worst].abs() > SURPRISE * usual[0].max(usual[1]).max(1e-5)
        && is_alike(usual)
        && is_alike(level)
        && level[0] > LEAST_SIGNAL;
    is_break.then(|| {
        (worst - ORDER..=worst)
            .find(|&index| errors[index].abs() > 0.2 * errors[worst].abs())
            .unwrap_or(worst)
    })
}

/// The weights that leave each sample's error of prediction, by Levinson's recursion. Silence has none.
fn predictor(samples: &[f32]) -> Option<[f64; ORDER + 1]> {
    let taper = |(index, &sample): (usize, &f32)| {
        f64::from(sample) * (1.0 - (2.0 * index as f64 / samples.len() as f64 - 1.0).powi(2)).powi(2)
    };
    let tapered: Vec<_> = samples.iter().enumerate().map(taper).collect();
    let lags: [f64; ORDER + 1] =
        std::array::from_fn(|lag| tapered.iter().zip(tapered.iter().skip(lag)).map(|(a, b)| a * b).sum());
    let (mut filter, mut error) =
        ([0.0; ORDER + 1], Some(lags[0] * (1.0 + 1e-9)).filter(|&power| power > 0.0)?);
    filter[0] = 1.0;
    for order in 1..=ORDER {
        let reflection = -(0..order).map(|index| filter[index] * lags[order - index]).sum::<f64>() / error;
        filter = std::array::from_fn(|index| {
            filter[index] + order.checked_sub(index).map_or(0.0, |mirror| reflection * filter[mirror])
        });
        error *= 1.0 - reflection * reflection;
    }
    Some(filter)
}
