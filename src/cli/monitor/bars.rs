//! The monitor's readings for people: moving bars on a terminal, and plain lines elsewhere.

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use serde::Serialize;

use crate::calibration::Calibration;
use crate::cli::reader::Reader;
use crate::cli::terminal;
use crate::measure::Batches;
use crate::measure::bands::ShownBand;
use crate::measure::levels::ShownLevels;
use crate::plot::ticks::minutes_and_seconds;
use crate::tape::Gap;
use crate::units::Db;

/// The levels across a bar, in dB, which ends at 0 dBFS.
const SPAN_DB: f64 = 90.0;
const STEPS: u64 = 900;

pub(super) struct Bars {
    heading: ProgressBar,
    /// Low, mid, high and peak.
    meters: Vec<ProgressBar>,
    calibration: Calibration,
    clipped: u64,
    lost_seconds: f64,
    frame_seconds: f64,
}

impl Bars {
    pub(super) fn new(reader: &Reader, calibration: &Calibration) -> anyhow::Result<Self> {
        let (all, format) = (terminal::bars(), reader.tape().format());
        all.set_draw_target(ProgressDrawTarget::stdout_with_hz(60));
        let add = |template: &str, prefix: String| -> anyhow::Result<_> {
            let style = ProgressStyle::with_template(template)?.progress_chars("█▉▊▋▌▍▎▏ ");
            Ok(all.add(ProgressBar::new(STEPS).with_style(style).with_prefix(prefix)))
        };
        let heading =
            add("{prefix:.bold} · {wide_msg}", terminal::escaped(&format!("{} · {format}", reader.name())))?;
        let width = calibration.unit().len();
        let meter = |(name, colour): (&str, &str)| {
            let unit = if name == "peak" { "dBFS" } else { calibration.unit() };
            add(&format!("{{prefix:4}} {{msg:>6}} {unit:width$} ▕{{wide_bar:.{colour}}}▏"), name.to_owned())
        };
        let meters = [("low", "blue"), ("mid", "yellow"), ("high", "white"), ("peak", "green")];
        let meters = meters.into_iter().map(meter).collect::<anyhow::Result<_>>()?;
        Ok(Self {
            heading,
            meters,
            calibration: calibration.clone(),
            clipped: 0,
            lost_seconds: 0.0,
            frame_seconds: 1.0 / format.rate.hz(),
        })
    }

    pub(super) fn show(&mut self, line: &Line) {
        self.clipped += line.levels.iter().map(|reading| reading.level.clipped).sum::<u64>();
        self.lost_seconds +=
            line.gaps.iter().map(|gap| gap.lost_frames.0 as f64).sum::<f64>() * self.frame_seconds;
        let time = minutes_and_seconds(line.seconds.floor(), 0);
        self.heading
            .set_message(format!("{time} · {} clipped · {:.1} s lost", self.clipped, self.lost_seconds));
        for ((meter, level), digits) in
            self.meters.iter().zip(levels(line)).zip(digits(line, &self.calibration))
        {
            let filled = level.map_or(0.0, |level| (1.0 + level.0 / SPAN_DB).clamp(0.0, 1.0));
            meter.set_position((filled * STEPS as f64) as u64);
            meter.set_message(digits);
        }
    }
}

impl Drop for Bars {
    /// Leaves the last readings on screen.
    fn drop(&mut self) {
        [&self.heading].into_iter().chain(&self.meters).for_each(ProgressBar::abandon);
    }
}

pub(super) fn plain(line: &Line, calibration: &Calibration) -> String {
    let [low, mid, high, peak] = digits(line, calibration);
    let unit = if calibration.spl_offset.is_some() { " dB SPL" } else { "" };
    let gap = if line.gaps.is_empty() { "" } else { "  gap" };
    format!(
        "{:9.3} s  low {low:>6}  mid {mid:>6}  high {high:>6}{unit}  peak {peak:>6} dBFS{gap}",
        line.seconds
    )
}

fn levels(line: &Line) -> [Option<Db>; 4] {
    let peak = line.levels.iter().map(|reading| reading.level.peak_dbfs).max_by(|a, b| a.0.total_cmp(&b.0));
    let [low, mid, high] = line.bands.each_ref().map(|band| band.level.dbfs);
    [low, mid, high, peak]
}

/// The peak stays in dBFS, since it is there to show the headroom.
fn digits(line: &Line, calibration: &Calibration) -> [String; 4] {
    let [bands @ .., peak] = levels(line);
    let [low, mid, high] = bands.map(|level| level.map(|level| calibration.shown(level)));
    [low, mid, high, peak].map(|level| level.map_or("none".to_owned(), |level| format!("{level:.1}")))
}

/// One interval's readings. Scripts rely on the names of these fields.
#[derive(Serialize)]
pub(super) struct Line {
    /// The interval's centre.
    pub(super) seconds: f64,
    pub(super) levels: Vec<ShownLevels>,
    pub(super) bands: [ShownBand; 3],
    pub(super) gaps: Vec<Gap>,
}
