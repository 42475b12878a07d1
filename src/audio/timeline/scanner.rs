//! Finds the files of a timeline, and later what has become of them.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::{FileState, Listing, Member};
use crate::audio::file::{self, Location};
use crate::audio::source::AudioError;

/// The most files in a timeline.
const MOST_FILES: usize = 100_000;

pub(crate) struct Scanner {
    /// Files and folders.
    sources: Vec<Location>,
    is_recursive: bool,
    /// Whether each file with an unusual name is audio.
    verdicts: HashMap<PathBuf, bool>,
    files: BTreeMap<PathBuf, Scanned>,
}

struct Scanned {
    state: Option<FileState>,
    member: Result<Arc<Member>, AudioError>,
}

#[derive(Default)]
pub(crate) struct Scan {
    pub(crate) has_changed: bool,
    pub(crate) warnings: Vec<String>,
}

impl Scanner {
    pub(crate) fn new(sources: Vec<Location>, is_recursive: bool) -> Self {
        Self { sources, is_recursive, verdicts: HashMap::new(), files: BTreeMap::new() }
    }

    /// Reads the files that are new or have changed. One that has gone keeps its place as a gap, unless all have.
    pub(crate) fn scan(&mut self) -> Result<Scan, AudioError> {
        let (locations, warnings) = self.list()?;
        if locations.iter().all(|location| !self.files.contains_key(&location.path)) && !locations.is_empty()
        {
            self.files.clear();
        }
        let has_lost = self.mark_missing(&locations);
        let read = |location: Location| {
            let (state, known) = (FileState::of(&location.path).ok(), self.files.get(&location.path));
            let is_left = |known: &Scanned| {
                let is_slow = known.member.as_ref().is_ok_and(|member| member.is_decoded);
                known.state == state || state.is_none_or(|state| is_slow && state.is_fresh())
            };
            (!known.is_some_and(is_left)).then(|| {
                (location.path.clone(), Scanned { state, member: Member::read(location).map(Arc::new) })
            })
        };
        // Decoding may take long, and mustn't hold up the threads that analyse.
        let pool = rayon::ThreadPoolBuilder::new().thread_name(|_| "list".to_owned()).build();
        let pool = pool.map_err(|error| AudioError::Failed(error.to_string()))?;
        let mut changed: Vec<_> = pool.install(|| locations.into_par_iter().filter_map(read).collect());
        // A file that is being written may be unreadable for a moment.
        changed.retain(|(path, now)| {
            now.member.is_ok()
                || !now.is_fresh()
                || self.files.get(path).is_none_or(|known| known.member.is_err())
        });
        let has_changed = has_lost || !changed.is_empty();
        // A file that was only renamed leaves no gap.
        let new: HashSet<_> =
            changed.iter().filter_map(|(_, file)| Some(file.member.as_ref().ok()?.fingerprint)).collect();
        self.files.retain(|_, file| {
            file.state.is_some()
                || !file.member.as_ref().is_ok_and(|member| new.contains(&member.fingerprint))
        });
        self.files.extend(changed);
        Ok(Scan { has_changed, warnings })
    }

    /// Returns whether any file has gone since the last look.
    fn mark_missing(&mut self, listed: &[Location]) -> bool {
        let mut in_folders: HashSet<_> = listed.iter().map(|file| &file.path).collect();
        self.sources.iter().for_each(|named| _ = in_folders.remove(&named.path));
        let mut has_lost = false;
        for (path, file) in self.files.iter_mut().filter(|(path, _)| !in_folders.contains(path)) {
            if let (Some(_), Ok(member), Ok(false)) = (file.state, &file.member, path.try_exists()) {
                *file = Scanned { state: None, member: Ok(Arc::new(member.gone())) };
                has_lost = true;
            }
        }
        has_lost
    }

    fn list(&mut self) -> Result<(Vec<Location>, Vec<String>), AudioError> {
        let (mut locations, mut warnings) = (Vec::new(), Vec::new());
        for source in &self.sources {
            if !source.path.is_dir() {
                locations.push(source.clone());
                continue;
            }
            let is_audio = |path: &Path| {
                file::has_audio_ending(path)
                    || *self.verdicts.entry(path.to_owned()).or_insert_with(|| file::is_audio(path))
            };
            let listing = Listing::filtered(&source.path, self.is_recursive, MOST_FILES, is_audio)?;
            warnings.extend(listing.omission(self.is_recursive).into_iter().chain(listing.warnings));
            locations.extend(listing.files.into_iter().map(|path| Location { path, ..source.clone() }));
        }
        if locations.len() > MOST_FILES {
            return Err(AudioError::Failed(
                "there are more files than a timeline's limit of 100,000".to_owned(),
            ));
        }
        Ok((locations, warnings))
    }

    pub(crate) fn forget_missing(&mut self) {
        self.files.retain(|path, _| path.exists());
    }

    pub(crate) fn members(&self) -> Vec<Arc<Member>> {
        self.files.values().filter_map(|file| file.member.clone().ok()).collect()
    }

    /// Each file that can't be read, with why, and whether it may still be being written.
    pub(crate) fn failures(&self) -> impl Iterator<Item = (&Path, &AudioError, bool)> {
        self.files
            .iter()
            .filter_map(|(path, file)| Some((path.as_path(), file.member.as_ref().err()?, file.is_fresh())))
    }
}

impl Scanned {
    fn is_fresh(&self) -> bool {
        self.state.is_some_and(FileState::is_fresh)
    }
}

/// What the timeline of these files and folders is called.
pub(crate) fn name_of(sources: &[Location]) -> String {
    // A folder may be given as a full stop.
    let name = |source: &Location| {
        Location::from(source.path.canonicalize().unwrap_or_else(|_| source.path.clone())).short_name()
    };
    let first = sources.first().map(name).unwrap_or_default();
    if sources.len() > 1 { format!("{first} and {} more", sources.len() - 1) } else { first }
}
