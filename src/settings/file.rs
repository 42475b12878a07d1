//! The file that keeps the window's settings.

use std::fs;
use std::io::ErrorKind::{NotADirectory, NotFound};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use toml::{Table, Value};

use super::sections::CheckSections;
use super::{Channel, LevelRange, Settings};
use crate::pending::PendingFile;

/// The version of the file's format.
const VERSION: i64 = 2;
const NOW_LOUDEST: &str = "The channel is now Loudest, in which nothing cancels and a silent channel dilutes nothing. \
    To go back, pick Mix under Channel.";

/// The settings file.
pub(crate) struct SettingsFile {
    path: PathBuf,
    check: CheckSections,
    saved: Settings,
    /// The settings from before the changes that couldn't be saved, which the next save includes.
    before_failure: Option<Settings>,
}

impl SettingsFile {
    /// The file in the user's configuration folder.
    pub(crate) fn default_path() -> Option<PathBuf> {
        Some(directories::ProjectDirs::from("", "", "hertzfall")?.config_dir().join("settings.toml"))
    }

    /// Reads the file. The message says what a migration has changed, or that a file was unusable and is kept aside.
    pub(crate) fn open(path: PathBuf, check: CheckSections) -> (Self, Option<String>) {
        let (saved, message) = match read(&path, check) {
            Ok(read) => read,
            Err(error) => {
                let cause = error.to_string();
                let cause = cause.lines().next().unwrap_or_default();
                let fate = match keep_aside(&path) {
                    Ok(aside) => format!("The file is kept as {}.", aside.display()),
                    Err(error) => format!("{} could not be moved aside: {error}.", path.display()),
                };
                let message =
                    format!("The saved settings can't be used ({cause}), so these are the defaults. {fate}");
                (Settings::default(), Some(message))
            }
        };
        let store = Self { path, check, saved, before_failure: None };
        if message.as_deref() == Some(NOW_LOUDEST) {
            // If this fails, the migration and its notice only come again.
            let _ = store.write();
        }
        (store, message)
    }

    /// The settings at `path`, for a command that leaves the file as it is.
    pub(crate) fn read_only(path: &Path) -> Settings {
        read(path, |sections| Ok(sections.clone())).unwrap_or_default().0
    }

    pub(crate) fn saved(&self) -> &Settings {
        &self.saved
    }

    /// Saves the values that differ between `before` and `after`. The file is replaced in one step.
    pub(crate) fn save_changes(&mut self, before: &Settings, after: &Settings) -> anyhow::Result<()> {
        let before = self.before_failure.take().unwrap_or_else(|| before.clone());
        if before == *after {
            return Ok(());
        }
        // Another window, or the user, may have changed the file since it was read.
        self.saved = read(&self.path, self.check)
            .as_ref()
            .map_or(&self.saved, |(settings, _)| settings)
            .with_changes(&before, after);
        let written = self.write().inspect_err(|_| self.before_failure = Some(before));
        written.with_context(|| self.path.display().to_string())
    }

    fn write(&self) -> anyhow::Result<()> {
        fs::create_dir_all(self.path.parent().unwrap_or(Path::new(".")))?;
        let pending = PendingFile::create(&self.path)?;
        let mut file = pending.writer()?;
        write!(file, "version = {VERSION}\n{}", toml::to_string(&self.saved)?)?;
        file.sync_all()?;
        Ok(pending.commit(true)?)
    }
}

/// The settings, and what the user should be told of their migration.
fn read(path: &Path, check: CheckSections) -> anyhow::Result<(Settings, Option<String>)> {
    let mut table: Table = match fs::read_to_string(path) {
        Err(error) if matches!(error.kind(), NotFound | NotADirectory) => {
            Table::from_iter([("version".to_owned(), VERSION.into())])
        }
        text => text?.parse()?,
    };
    let (settings, notice) = match table.remove("version").as_ref().and_then(Value::as_integer) {
        Some(1) => from_version_1(Settings::from_table(table)?),
        Some(VERSION) => (Settings::from_table(table)?, None),
        Some(other) => anyhow::bail!("they have version {other}, and this program reads version {VERSION}"),
        None => anyhow::bail!("they have no version"),
    };
    Ok((Settings { sections: check(&settings.sections)?, ..settings }, notice))
}

/// Version 1 holds the mix because that was the default. Only a calibration shows that it was meant.
fn from_version_1(mut settings: Settings) -> (Settings, Option<String>) {
    // The same goes for its fixed levels.
    settings.display.auto_range |= settings.display.range == LevelRange::default();
    let channel = &mut settings.analysis.channel;
    let was_mix = *channel == Channel::Mix;
    if was_mix || *channel == Channel::Loudest {
        *channel =
            if settings.calibrations.has_any_for(Channel::Mix) { Channel::Mix } else { Channel::Loudest };
    }
    let notice = (was_mix && *channel == Channel::Loudest).then(|| NOW_LOUDEST.to_owned());
    (settings, notice)
}

/// Renames the file to a name that no earlier one has taken.
fn keep_aside(path: &Path) -> io::Result<PathBuf> {
    let mut names = (1..).map(|number| path.with_extension(format!("unreadable-{number}.toml")));
    let aside = names.find(|name| !name.exists()).expect("there is no end to the numbers");
    fs::rename(path, &aside).map(|()| aside)
}
