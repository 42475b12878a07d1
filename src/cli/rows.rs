//! Where the rows of `events`, `find` and `export annotations` go.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use clap::Args;

use super::exit::UsageError;
use super::output::OutputFile;
use super::terminal;
use crate::annotation_table::{Row, TableFormat, json_lines, save_clips, text_table};
use crate::audio::file::has_audio_ending;
use crate::protected::Protected;
#[derive(Args, Clone, Debug)]
pub(super) struct RowFlags {
    /// Write a table to this file, or with - to standard output, in place of one for reading
    #[arg(short, long, value_name = "FILE")]
    pub(super) output: Option<PathBuf>,
    /// Replace the output file, and clips, if they exist
    #[arg(long)]
    pub(super) force: bool,
    /// Give annotations as one JSON object a line
    #[arg(long)]
    pub(super) json: bool,
    /// The format of a table of annotations [default: JSON for FILE.json, and otherwise csv]
    #[arg(long, ignore_case = true, conflicts_with = "json")]
    pub(super) format: Option<TableFormat>,
    /// Save each annotation's audio in this folder
    #[arg(long, value_name = "DIR")]
    pub(super) clips: Option<PathBuf>,
}

impl RowFlags {
    /// The file to write, unless the output is standard output.
    pub(super) fn file(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| path.as_os_str() != "-")
    }

    /// Refuses an output that would replace audio or one of `inputs`, before any work is done.
    pub(super) fn check<'a>(&self, inputs: impl Iterator<Item = &'a Path>) -> anyhow::Result<()> {
        let inputs: Vec<_> = inputs.collect();
        if let Some(clips) =
            self.clips.as_ref().filter(|_| self.force).and_then(|clips| clips.canonicalize().ok())
        {
            let is_there = |input: &&Path| {
                input.canonicalize().is_ok_and(|input| input == clips || input.parent() == Some(&clips))
            };
            ensure!(
                !inputs.iter().any(is_there),
                UsageError(
                    "with --force, clips could replace the sources; give --clips another folder".to_owned()
                )
            );
        }
        let Some(path) = self.file() else { return Ok(()) };
        ensure!(!has_audio_ending(path), UsageError("the output is a table, such as FILE.csv".to_owned()));
        Protected::new(inputs).check(path).map_err(UsageError::from)?;
        OutputFile::create(path, self.force).map(drop)
    }

    pub(super) fn write(&self, rows: &[Row]) -> anyhow::Result<()> {
        if let Some(folder) = &self.clips {
            save_clips(rows, folder, self.force)
                .with_context(|| format!("can't save clips in {}", folder.display()))?;
        }
        let ending = self.file().and_then(Path::extension).unwrap_or_default();
        let is_named_json = ["json", "jsonl"].iter().any(|json| ending.eq_ignore_ascii_case(json));
        let bytes = match (self.format, &self.output) {
            (None, _) if self.json || is_named_json => json_lines(rows),
            (None, None) if rows.is_empty() => {
                terminal::note("there are no rows");
                return Ok(());
            }
            (None, None) => return Ok(terminal::print_table(&text_table(rows))?),
            (format, _) => format.unwrap_or_default().bytes(rows)?,
        };
        let Some(path) = self.file() else { return Ok(io::stdout().write_all(&bytes)?) };
        let (output, mut file) = OutputFile::create(path, self.force)?;
        file.write_all(&bytes).with_context(|| output.failure())?;
        output.commit()
    }
}
