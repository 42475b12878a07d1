//! Progress bars, which show only on a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::cli::reader::Reader;
use crate::cli::terminal;
use crate::plot::ticks::minutes_and_seconds;

/// Counts the pictures of a batch. A single picture needs no count.
pub(super) fn batch_bar(pictures: usize) -> anyhow::Result<ProgressBar> {
    if pictures < 2 {
        return Ok(ProgressBar::hidden());
    }
    let bar = add("{prefix:32!.bold} {wide_bar:.cyan/238} {human_pos:>8} of {human_len:7}", "Pictures")?;
    bar.set_length(pictures as u64);
    Ok(bar)
}

/// How far one source has been read.
pub(super) struct SourceBar(ProgressBar);

impl SourceBar {
    pub(super) fn new(name: &str, reader: &Reader) -> anyhow::Result<Self> {
        let template = match reader.expected_length() {
            Some(_) => "{prefix:32!} {wide_bar:.cyan/238} {msg:>8} {percent:>9}%",
            None => "{prefix:32!} {spinner:.cyan} {msg}",
        };
        Ok(Self(add(template, name)?))
    }

    pub(super) fn show(&self, reader: &Reader) {
        let read = reader.span().length();
        self.0.set_length(reader.expected_length().unwrap_or(read).max(read).count() as u64);
        self.0.set_position(read.count() as u64);
        self.0.set_message(minutes_and_seconds(reader.tape().format().rate.seconds_from_frames(read), 0));
    }
}

fn add(template: &str, name: &str) -> anyhow::Result<ProgressBar> {
    let style = ProgressStyle::with_template(template)?.progress_chars("━╸━");
    let bar = ProgressBar::no_length().with_style(style).with_prefix(terminal::escaped(name));
    Ok(terminal::bars().add(bar.with_finish(ProgressFinish::AndClear)))
}
