//! Text for people, and JSON for scripts.

use std::io::{self, Write};
use std::sync::LazyLock;

use comfy_table::{CellAlignment, Table, presets};
use indicatif::MultiProgress;
use parking_lot::Mutex;
use serde::Serialize;

use crate::backend::BackendError;

/// `text` with its control characters spelt out, so that a name can't steer the terminal.
pub(super) fn escaped(text: &str) -> String {
    let spelt = |c: char| if c.is_control() { c.escape_default().to_string() } else { c.to_string() };
    text.chars().map(spelt).collect()
}

/// The bars at the bottom of a terminal. Messages appear above them.
pub(super) fn bars() -> &'static MultiProgress {
    static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);
    &BARS
}

pub(super) fn note(message: &str) {
    tell("note", message);
}

/// The warnings that have yet to be taken, once they are being kept.
static WARNINGS: Mutex<Option<Vec<String>>> = Mutex::new(None);

/// The warnings since the last call. Those before the first call aren't kept.
pub(super) fn take_warnings() -> Vec<String> {
    WARNINGS.lock().replace(Vec::new()).unwrap_or_default()
}

pub(super) fn warn(message: &str) {
    WARNINGS.lock().iter_mut().for_each(|kept| kept.push(escaped(message)));
    tell("warning", message);
}

pub(super) fn report(error: &anyhow::Error) {
    let Some(BackendError::Build { log }) = error.downcast_ref() else {
        return tell("error", &format!("{error:#}"));
    };
    tell("error", "the kernels don't build:");
    for line in log.lines() {
        writeln!(io::stderr(), "  {}", escaped(&line.replace('\t', "    "))).ok();
    }
}

fn tell(kind: &str, message: &str) {
    // With standard error closed, there is nowhere left to complain.
    bars().suspend(|| writeln!(io::stderr(), "{kind}: {}", escaped(message))).ok();
}

/// Prints `value` as one line of JSON.
pub(super) fn print_json(value: &impl Serialize) -> io::Result<()> {
    writeln!(io::stdout(), "{}", serde_json::to_string(value)?)
}

/// Prints aligned columns and an empty line. Those from `numbers_from` on are aligned to the right.
pub(super) fn print_table<const N: usize>(
    headings: [&str; N],
    numbers_from: usize,
    rows: impl IntoIterator<Item = [String; N]>,
) -> io::Result<()> {
    print_rows(&headings, numbers_from, rows.into_iter().map(Vec::from))
}

/// The same, for columns that aren't known beforehand.
pub(super) fn print_rows(
    headings: &[&str],
    numbers_from: usize,
    rows: impl Iterator<Item = Vec<String>>,
) -> io::Result<()> {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(headings);
    table.add_rows(rows.map(|row| row.into_iter().map(|cell| escaped(&cell))));
    table
        .column_iter_mut()
        .skip(numbers_from)
        .for_each(|column| column.set_cell_alignment(CellAlignment::Right));
    writeln!(io::stdout(), "{}\n", table.trim_fmt())
}
