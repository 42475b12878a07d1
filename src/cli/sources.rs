//! The files, folders or live input that a command was given.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use clap::Args;
use walkdir::{DirEntry, WalkDir};

use super::exit::UsageError;
use super::flags::{FileFlags, InputFlags, TimeFlags};
use super::terminal;
use crate::audio::file::{
    Location, {self},
};
use crate::audio::host::FormatRequest;
use crate::audio::{AudioError, Source, capture};
use crate::settings::InputChoice;

#[derive(Args, Clone, Debug)]
pub(super) struct SourceFlags {
    /// Audio files, folders of them, or - for standard input
    #[arg(
        value_name = "SOURCE",
        required_unless_present = "input",
        conflicts_with_all = ["input", "rate", "channels"]
    )]
    paths: Vec<PathBuf>,
    /// Read a folder's subfolders too
    #[arg(short, long, conflicts_with = "input")]
    recursive: bool,
    #[command(flatten)]
    reading: FileFlags,
    #[command(flatten)]
    live: InputFlags,
    #[command(flatten)]
    pub(super) time: TimeFlags,
}

impl SourceFlags {
    /// Every source, in order. A folder that gives none leaves an error in its place.
    pub(super) fn origins(&self) -> Result<Vec<anyhow::Result<Origin>>, UsageError> {
        if let Some(choice) = &self.live.input {
            return match self.time.duration {
                Some(_) => Ok(vec![Ok(Origin::Input(choice.clone(), self.live.format()))]),
                None => Err(UsageError("--input needs --duration, such as --duration 10s".to_owned())),
            };
        }
        if self.paths.iter().filter(|path| path.as_os_str() == "-").count() > 1 {
            return Err(UsageError("standard input can be read only once".to_owned()));
        }
        let origins = |path: &PathBuf| match self.files_at(path).with_context(|| path.display().to_string()) {
            Ok(files) => {
                files.into_iter().map(|file| Ok(Origin::File(self.reading.location(file)))).collect()
            }
            Err(error) => vec![Err(error)],
        };
        Ok(self.paths.iter().flat_map(origins).collect())
    }

    /// The source of a `command` that takes one.
    pub(super) fn one(&self, command: &str) -> anyhow::Result<Origin> {
        match <[_; 1]>::try_from(self.origins()?) {
            Ok([origin]) => origin,
            Err(all) => Err(UsageError(format!("{command} takes one source, not {}", all.len())).into()),
        }
    }

    /// The source of a `command` that needs neither a source nor an end.
    pub(super) fn one_or_default_input(&self, command: &str) -> anyhow::Result<Origin> {
        match self.paths.is_empty() {
            true => Ok(Origin::Input(self.live.input.clone().unwrap_or_default(), self.live.format())),
            false => self.one(command),
        }
    }

    /// The file at `path`, or the audio files in that folder, by name and without hidden ones.
    fn files_at(&self, path: &Path) -> anyhow::Result<Vec<PathBuf>> {
        if !path.is_dir() || path.as_os_str() == "-" {
            return Ok(vec![path.to_owned()]);
        }
        ensure!(!self.reading.is_raw(), "headerless audio can't be told from other files, so name each file");
        let is_shown =
            |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
        let walk =
            WalkDir::new(path).max_depth(if self.recursive { usize::MAX } else { 1 }).sort_by_file_name();
        let (mut files, mut passed_over) = (Vec::new(), 0);
        for entry in walk.into_iter().filter_entry(is_shown) {
            match entry {
                Ok(entry) if entry.path().is_dir() => {
                    passed_over +=
                        usize::from(entry.depth() > 0 && (!self.recursive || entry.path_is_symlink()));
                }
                Ok(entry) if entry.path().is_file() && file::is_audio(entry.path()) => {
                    files.push(entry.into_path())
                }
                Ok(_) => {}
                Err(error) if error.depth() == 0 => return Err(error.into()),
                Err(error) => terminal::warn(&error.to_string()),
            }
        }
        if passed_over > 0 {
            let (kind, advice) = if self.recursive {
                ("linked folder", "name such a folder to read it")
            } else {
                ("subfolder", "--recursive reads subfolders")
            };
            let verb = if passed_over == 1 { " was" } else { "s were" };
            terminal::warn(&format!("{}: {passed_over} {kind}{verb} passed over; {advice}", path.display()));
        }
        ensure!(!files.is_empty(), "the folder has no audio files");
        Ok(files)
    }
}

/// One source of audio, not yet opened.
#[derive(Clone, Debug)]
pub(super) enum Origin {
    File(Location),
    Input(InputChoice, FormatRequest),
}

impl Origin {
    pub(super) fn open(&self) -> Result<Box<dyn Source>, AudioError> {
        match self {
            Self::File(location) => file::open(location),
            Self::Input(choice, format) => capture::open(choice, *format),
        }
    }

    /// The file that no output may replace.
    pub(super) fn path(&self) -> Option<&Path> {
        match self {
            Self::File(location) => Some(&location.path),
            Self::Input(..) => None,
        }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(location) => location.fmt(f),
            Self::Input(choice, _) => write!(f, "input {choice}"),
        }
    }
}
