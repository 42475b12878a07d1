//! The searches that are running, each on a thread of its own.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::backend::Compute;
use crate::invalid::Invalid;
use crate::measure::events::{Event, Search, SearchProgress};
use crate::threads::{Wake, spawn};

/// The least time from one list of results to the next, and how many times longer than making one the pause is.
const INTERVAL: Duration = Duration::from_millis(100);
const REST_FACTOR: u32 = 10;

/// A search goes on for as long as it is asked for. It is made on its own thread, since that reads the examples.
#[derive(Clone)]
pub(crate) struct SearchRequest(Arc<dyn Fn() -> Result<Search, Invalid> + Send + Sync>);

impl SearchRequest {
    pub(crate) fn new(make: impl Fn() -> Result<Search, Invalid> + Send + Sync + 'static) -> Self {
        Self(Arc::new(make))
    }
}

impl PartialEq for SearchRequest {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl std::fmt::Debug for SearchRequest {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("SearchRequest")
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct SearchReading {
    pub(crate) found: Arc<Vec<Event>>,
    pub(crate) state: SearchState,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum SearchState {
    /// With the share that is done.
    Searching(f32),
    /// It has caught up with audio that is still arriving.
    Listening,
    Finished,
    Refused(Invalid),
}

impl Default for SearchState {
    fn default() -> Self {
        Self::Searching(0.0)
    }
}

#[derive(Default)]
struct Shared {
    reading: Mutex<SearchReading>,
    has_news: AtomicBool,
}

pub(super) struct Searches {
    wake: Wake,
    /// A thread ends once it has the only reference.
    running: Vec<(SearchRequest, Arc<Shared>)>,
}

impl Searches {
    pub(super) fn new(wake: Wake) -> Self {
        Self { wake, running: Vec::new() }
    }

    pub(super) fn follow(&mut self, wanted: &[SearchRequest], compute: &Arc<Compute>) {
        self.running.retain(|(request, _)| wanted.contains(request));
        for request in wanted {
            if self.running.iter().all(|(known, _)| known != request) {
                let (shared, compute, wake) = (Arc::default(), Arc::clone(compute), Arc::clone(&self.wake));
                self.running.push((request.clone(), Arc::clone(&shared)));
                let request = request.clone();
                spawn("search", move || run(&request, &shared, &compute, &wake));
            }
        }
    }

    /// Whether any has had news since the last call.
    pub(super) fn poll(&self) -> bool {
        self.running.iter().filter(|(_, shared)| shared.has_news.swap(false, Ordering::AcqRel)).count() > 0
    }

    pub(super) fn readings(&self) -> Vec<(SearchRequest, SearchReading)> {
        self.running
            .iter()
            .map(|(request, shared)| (request.clone(), shared.reading.lock().clone()))
            .collect()
    }
}

fn run(request: &SearchRequest, shared: &Arc<Shared>, compute: &Compute, wake: &Wake) {
    let publish = |found: Vec<Event>, state: SearchState| {
        let last = shared.reading.lock().clone();
        let is_same = *last.found == found;
        if !is_same || last.state != state {
            *shared.reading.lock() =
                SearchReading { found: if is_same { last.found } else { Arc::new(found) }, state };
            shared.has_news.store(true, Ordering::Release);
            wake();
        }
    };
    let search = match (request.0)() {
        Ok(search) => search,
        Err(reason) => return publish(Vec::new(), SearchState::Refused(reason)),
    };
    let (mut due, mut has_caught_up) = (Instant::now(), false);
    let found = search.run(compute, &mut |SearchProgress { share, found }| {
        let started = Instant::now();
        has_caught_up |= share.is_none();
        if started >= due {
            publish(
                found(),
                share.filter(|_| !has_caught_up).map_or(SearchState::Listening, SearchState::Searching),
            );
            due = started + INTERVAL.max(started.elapsed() * REST_FACTOR);
        }
        Arc::strong_count(shared) > 1
    });
    publish(found, SearchState::Finished);
}
