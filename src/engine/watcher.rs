//! The thread that lists a timeline's files, and watches them grow.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use crate::audio::file::{self, Location};
use crate::audio::timeline::{Listing, MOST_NAMED, Scanner, Timeline, arrange, name_of};
use crate::clock::Timing;
use crate::tape::TapeId;
use crate::threads::{Wake, spawn};
use crate::workspace::FileIdentity;

/// The least time between two looks, and how many times longer than a look the pause after it is at least.
const INTERVAL: Duration = Duration::from_secs(1);
const REST_FACTOR: u32 = 20;

/// A timeline that hasn't grown for this long counts as finished.
const QUIET: Duration = Duration::from_secs(20);

/// Files and folders to open together.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sources {
    pub(crate) locations: Vec<Location>,
    pub(crate) is_recursive: bool,
    /// Whether files with no start times join the timeline too.
    pub(crate) is_timeline: bool,
    pub(crate) timing: Timing,
}

impl From<Location> for Sources {
    fn from(location: Location) -> Self {
        Self { locations: vec![location], ..Self::default() }
    }
}

pub(super) enum News {
    /// Files that are no part of the timeline.
    Separate(Vec<Location>),
    Arranged(Vec<Arranged>),
    Quiet,
    Notice(String),
}

/// One take of the files.
pub(super) struct Arranged {
    pub(super) name: String,
    /// The folder, or the first file.
    pub(super) location: Location,
    pub(super) timeline: Arc<Timeline>,
    pub(super) identity: FileIdentity,
    pub(super) timing: Timing,
}

/// Dropping it ends the thread.
pub(super) struct Watcher {
    pub(super) sources: Sources,
    pub(super) started: Instant,
    pub(super) news: Receiver<News>,
    timings: Sender<Timing>,
    /// The tape of each take that it has given, whether or not that is still open.
    pub(super) tapes: Vec<TapeId>,
}

impl Watcher {
    pub(super) fn spawn(sources: Sources, wake: Wake) -> Self {
        let ((timings, asked), (sender, news), own) = (mpsc::channel(), mpsc::channel(), sources.clone());
        spawn("timeline", move || {
            watch(own, &asked, &|news| {
                sender.send(news).ok();
                wake();
            });
            drop(sender);
            wake();
        });
        Self { sources, started: Instant::now(), news, timings, tapes: Vec::new() }
    }

    /// Has the files that are still there placed anew.
    pub(super) fn arrange(&mut self, timing: Timing) {
        self.sources.timing = timing.clone();
        self.timings.send(timing).ok();
    }
}

fn watch(
    Sources { locations, mut is_recursive, is_timeline, mut timing }: Sources,
    asked: &Receiver<Timing>,
    tell: &dyn Fn(News),
) {
    let has_stamp = |location: &Location| {
        !location.is_stream() && file::open(location).is_ok_and(|source| source.tags().stamp.is_some())
    };
    let (mut joined, mut separate): (Vec<_>, Vec<_>) = locations
        .into_iter()
        .partition(|location| is_timeline || location.path.is_dir() || has_stamp(location));
    if joined.len() == 1 && !joined[0].path.is_dir() {
        separate.append(&mut joined);
    }
    tell(News::Separate(separate));
    let Some(first) = joined.first().cloned() else { return };
    // A card often has a folder for each day, and nothing beside them.
    is_recursive |=
        joined.len() == 1 && Listing::of(&first.path, false).is_ok_and(|listing| listing.files.is_empty());
    let name = name_of(&joined);
    let mut scanner = Scanner::new(joined, is_recursive);
    let (mut told, mut kinds) = (HashSet::new(), HashSet::new());
    let mut notify = |key: String, text: String| {
        if told.insert(key) {
            tell(News::Notice(format!("{name}: {text}.")));
        }
    };
    let (mut is_first, mut is_asked, mut changed_at) = (true, false, None);
    let mut firsts: Vec<PathBuf> = Vec::new();
    loop {
        let started = Instant::now();
        let scan = match scanner.scan() {
            Err(error) if is_first => return notify(String::new(), error.to_string()),
            scan => scan.unwrap_or_default(),
        };
        scan.warnings.into_iter().for_each(|warning| notify(warning.clone(), warning));
        let failures: Vec<_> = scanner.failures().filter(|(.., is_fresh)| is_first || !is_fresh).collect();
        for (path, error, _) in failures.iter().take(MOST_NAMED) {
            let text = format!("{} is left out: {error}", Location::from(path.to_path_buf()).short_name());
            notify(text.clone(), text);
        }
        if failures.len() > MOST_NAMED {
            notify("more".to_owned(), format!("{} more files can't be read", failures.len() - MOST_NAMED));
        }
        if scan.has_changed || is_first || is_asked {
            let (mut timelines, messages) = arrange(&scanner.members(), &timing);
            // A take keeps its number when another outgrows it.
            let first_of = |timeline: &Timeline| timeline.files[0].member.location.path.clone();
            timelines.sort_by_key(|timeline| {
                firsts.iter().position(|first| *first == first_of(timeline)).unwrap_or(usize::MAX)
            });
            firsts = timelines.iter().map(first_of).collect();
            if timelines.is_empty() && is_first {
                return notify(String::new(), "there are no audio files that can be read".to_owned());
            }
            for message in messages {
                // The numbers in a message change as a file grows.
                let key = message.replace(|letter: char| letter.is_ascii_digit(), "");
                if kinds.insert(key) || is_first {
                    notify(message.clone(), message);
                }
            }
            let take = |(part, timeline): (usize, Timeline)| Arranged {
                name: if part == 0 { name.clone() } else { format!("{name}, take {}", part + 1) },
                location: first.clone(),
                identity: FileIdentity::of_timeline(&first, part, &timeline),
                timeline: Arc::new(timeline),
                timing: timing.clone(),
            };
            tell(News::Arranged(timelines.into_iter().enumerate().map(take).collect()));
            changed_at = Some(Instant::now());
        } else if changed_at.take_if(|at| at.elapsed() > QUIET).is_some() {
            tell(News::Quiet);
        }
        let pause = if is_first { INTERVAL } else { INTERVAL.max(started.elapsed() * REST_FACTOR) };
        (is_first, is_asked) = (false, false);
        match asked.recv_timeout(pause) {
            Ok(new) => {
                (timing, is_asked) = (new, true);
                scanner.forget_missing();
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return,
        }
    }
}
