//! Text for people, and JSON for scripts.

use std::io::{self, Write};
use std::sync::LazyLock;

use comfy_table::{CellAlignment, Table, presets};
use indicatif::MultiProgress;
use parking_lot::Mutex;
use serde::Serialize;

use crate::backend::BackendError;
use crate::table::TextTable;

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

/// Prints aligned columns and an empty line.
pub(super) fn print_table(text: &TextTable) -> io::Result<()> {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(&text.headings);
    table.add_rows(text.rows.iter().map(|row| row.iter().map(|cell| escaped(cell))));
    table
        .column_iter_mut()
        .skip(text.numbers_from)
        .for_each(|column| column.set_cell_alignment(CellAlignment::Right));
    writeln!(io::stdout(), "{}\n", table.trim_fmt())
}

/// Writes the program's own trace to standard error, as far as `HERTZFALL_LOG` asks for it.
pub(super) fn start_log() {
    if let Some(level) =
        std::env::var("HERTZFALL_LOG").ok().and_then(|level| level.parse::<tracing::Level>().ok())
    {
        tracing_subscriber::fmt()
            .with_max_level(level)
            .with_thread_names(true)
            .with_writer(io::stderr)
            .try_init()
            .ok();
    }
}
