//! The files, folders or live input that a command was given.

use std::path::{Path, PathBuf};
use std::{fmt, fs, io};

use anyhow::{Context, ensure};
use clap::Args;

use super::WrongCall;
use super::flags::{InputFlags, RawFlag, TimeFlags};
use crate::audio::capture;
use crate::audio::file::Location;
use crate::audio::host::FormatRequest;
use crate::audio::{AudioError, Source, file};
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
    #[command(flatten)]
    raw: RawFlag,
    #[command(flatten)]
    live: InputFlags,
    #[command(flatten)]
    pub(super) time: TimeFlags,
}

impl SourceFlags {
    /// Every source, in order. A folder that gives none leaves an error in its place.
    pub(super) fn origins(&self) -> Result<Vec<anyhow::Result<Origin>>, WrongCall> {
        if let Some(choice) = &self.live.input {
            return match self.time.duration {
                Some(_) => Ok(vec![Ok(Origin::Input(choice.clone(), self.live.format()))]),
                None => Err(WrongCall("--input needs --duration, such as --duration 10s".to_owned())),
            };
        }
        if self.paths.iter().filter(|path| path.as_os_str() == "-").count() > 1 {
            return Err(WrongCall("standard input can be read only once".to_owned()));
        }
        let origins = |path: &PathBuf| match self.files_at(path).with_context(|| path.display().to_string()) {
            Ok(files) => files.into_iter().map(|file| Ok(Origin::File(self.raw.location(file)))).collect(),
            Err(error) => vec![Err(error)],
        };
        Ok(self.paths.iter().flat_map(origins).collect())
    }

    /// The source of a `command` that takes one.
    pub(super) fn one(&self, command: &str) -> anyhow::Result<Origin> {
        match <[_; 1]>::try_from(self.origins()?) {
            Ok([origin]) => origin,
            Err(all) => Err(WrongCall(format!("{command} takes one source, not {}", all.len())).into()),
        }
    }

    /// The source of a `command` that needs neither a source nor an end.
    pub(super) fn one_or_default_input(&self, command: &str) -> anyhow::Result<Origin> {
        match self.paths.is_empty() {
            true => Ok(Origin::Input(self.live.input.clone().unwrap_or_default(), self.live.format())),
            false => self.one(command),
        }
    }

    /// The file at `path`, or the audio files directly in that folder, by name and without hidden ones.
    fn files_at(&self, path: &Path) -> anyhow::Result<Vec<PathBuf>> {
        if !path.is_dir() || path.as_os_str() == "-" {
            return Ok(vec![path.to_owned()]);
        }
        ensure!(!self.raw.is_given(), "headerless audio can't be told from other files, so name each file");
        let mut entries = fs::read_dir(path)?.collect::<io::Result<Vec<_>>>()?;
        entries.retain(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
        let paths = entries.iter().map(fs::DirEntry::path);
        let mut files: Vec<_> = paths.filter(|path| path.is_file() && file::is_audio(path)).collect();
        ensure!(!files.is_empty(), "the folder has no audio files");
        files.sort();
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
            Self::File(location) if location.is_standard_input() => Some(Path::new("/dev/stdin")),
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
