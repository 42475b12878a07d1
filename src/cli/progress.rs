//! How far a long call has got: bars on a terminal, and a note now and then elsewhere.

use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};

use super::terminal;
use crate::plot::ticks::minutes_and_seconds;
use crate::units::{Frames, SampleRate};

/// How long a source is read before its bar appears.
const BAR_DELAY: Duration = Duration::from_millis(500);
/// Off a terminal, how long before the first note. Each wait is twice the last.
const NOTE_DELAY: Duration = Duration::from_secs(3);
/// No note is needed this close to the end.
const NEARLY_DONE: Duration = Duration::from_secs(5);

/// Counts the pictures of a batch. A single picture needs no count.
pub(super) fn batch_bar(pictures: usize) -> ProgressBar {
    if pictures < 2 {
        return ProgressBar::hidden();
    }
    let bar = add("{prefix:32!.bold} {wide_bar:.cyan/238} {human_pos:>8} of {human_len:7}", "Pictures");
    bar.set_length(pictures as u64);
    bar
}

/// How far one source has been read.
pub(super) struct ProgressReport {
    name: String,
    rate: SampleRate,
    started: Instant,
    bar: Option<ProgressBar>,
    next_note: Duration,
    /// A recent moment and the frames read by then, from which the pace is judged. The first frames may cost less.
    earlier: [(Duration, Frames); 2],
}

impl ProgressReport {
    pub(super) fn new(name: &str, rate: SampleRate) -> Self {
        let (name, started) = (name.to_owned(), Instant::now());
        Self {
            name,
            rate,
            started,
            bar: None,
            next_note: NOTE_DELAY,
            earlier: [(Duration::ZERO, Frames(0)); 2],
        }
    }

    pub(super) fn show(&mut self, read: Frames, expected: Option<Frames>) {
        self.show_after(self.started.elapsed(), read, expected);
    }

    fn show_after(&mut self, elapsed: Duration, read: Frames, expected: Option<Frames>) {
        let left = self.time_left(elapsed, read, expected);
        let position = minutes_and_seconds(self.rate.seconds_from_frames(read), 0);
        let estimate = left.map_or(String::new(), |left| format!(", about {} to go", HumanDuration(left)));
        if io::stderr().is_terminal() && elapsed > BAR_DELAY {
            let template = match expected {
                Some(_) => "{prefix:32!} {wide_bar:.cyan/238} {percent:>3}% {msg:34}",
                None => "{prefix:32!} {spinner:.cyan} {msg}",
            };
            let bar = self.bar.get_or_insert_with(|| add(template, &self.name));
            bar.set_length(expected.unwrap_or(read).max(read).count() as u64);
            bar.set_position(read.count() as u64);
            bar.set_message(position + &estimate);
        } else if let Some(expected) =
            expected.filter(|_| elapsed > self.next_note && left > Some(NEARLY_DONE))
        {
            self.next_note = 2 * elapsed;
            terminal::note(&format!("{}: {}% done{estimate}", self.name, 100 * read.0 / expected.0.max(1)));
        }
    }

    /// By the pace of the last half or more of the time so far.
    fn time_left(&mut self, elapsed: Duration, read: Frames, expected: Option<Frames>) -> Option<Duration> {
        if elapsed >= 2 * self.earlier[1].0 {
            self.earlier = [self.earlier[1], (elapsed, read)];
        }
        let (then, read_then) = self.earlier[0];
        let pace = (elapsed - then).as_secs_f64() / (read.0 - read_then.0) as f64;
        Duration::try_from_secs_f64(pace * (expected?.0 - read.0) as f64).ok()
    }
}

fn add(template: &str, name: &str) -> ProgressBar {
    let style =
        ProgressStyle::with_template(template).expect("the templates are valid").progress_chars("━╸━");
    let bar = ProgressBar::no_length().with_style(style).with_prefix(terminal::escaped(name));
    terminal::bars().add(bar.with_finish(ProgressFinish::AndClear))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_estimate_forgets_a_quick_start() {
        let mut progress = ProgressReport::new("a.wav", SampleRate(1000));
        let mut left = |seconds: u64| {
            progress.time_left(
                Duration::from_secs(seconds),
                Frames(5000 + 10 * seconds as i64),
                Some(Frames(6000)),
            )
        };
        assert_eq!(
            (1..=20).map(&mut left).last().flatten().map(|left| left.as_secs_f64().round()),
            Some(80.0)
        );
    }
}
