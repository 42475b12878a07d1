//! Saves each row's audio as a file of its own.

use std::collections::HashSet;
use std::io;
use std::path::Path;

use super::rows::Row;
use crate::audio::Tags;
use crate::audio::record::{Recording, name_for};
use crate::units::{Frame, Span};
/// The seconds that a clip has before and after its box.
const MARGIN: f64 = 0.25;

/// A clip is named after its source, its time and its label, and carries its box as a cue. Only with `replace` does it
/// take the name of a file that was there before, and otherwise it gets a number.
pub(crate) fn save_clips(rows: &[Row], folder: &Path, replace: bool) -> io::Result<()> {
    std::fs::create_dir_all(folder)?;
    let mut taken = HashSet::new();
    for (row, (tape, cue, tags)) in rows.iter().filter_map(|row| Some((row, row.audio.as_ref()?))) {
        let (rate, own) = (tape.format().rate, cue.span);
        // A marker has no length to hear.
        let margin = rate.frames_from_seconds(if own.is_empty() { 4.0 * MARGIN } else { MARGIN });
        let span = Span::new(own.start - margin, own.end + margin).intersect(tape.span());
        if span.is_empty() {
            continue;
        }
        let source = Path::new(&row.file).file_stem().unwrap_or_default().to_string_lossy();
        let label: String = row
            .label
            .chars()
            .take(40)
            .map(|letter| if letter.is_alphanumeric() { letter } else { '-' })
            .collect();
        let start = if tape.clock().is_some() {
            span.start
        } else {
            Frame(0) + rate.frames_from_seconds(row.start_s)
        };
        let stem = format!("{}_{label}", name_for(&source, tape, start));
        let names = [String::new()]
            .into_iter()
            .chain((2..).map(|number| format!("_{number}")))
            .map(|suffix| format!("{}{suffix}.wav", stem.trim_end_matches('_')));
        let is_free = |name: &String| {
            (replace || folder.join(name).symlink_metadata().is_err()) && taken.insert(name.to_lowercase())
        };
        let path = folder.join({ names }.find(is_free).unwrap_or_default());
        let recording =
            Recording { tags: Tags::clone(tags), cues: vec![cue.clone()], ..Recording::of(tape, span) };
        recording.save(&path, || {})?.wait().map_err(io::Error::other)?;
    }
    Ok(())
}
