//! Lets a test see the calls that its own thread makes to the driver, and make one of them fail.

use std::cell::RefCell;

struct Watch {
    calls: Vec<&'static str>,
    refuses: Box<dyn FnMut(&str) -> bool>,
}

thread_local! {
    static WATCH: RefCell<Option<Watch>> = const { RefCell::new(None) };
}

/// The names of the calls that `work` makes. Those that `refuses` picks fail without reaching the driver.
pub(crate) fn calls_of(
    refuses: impl FnMut(&str) -> bool + 'static,
    work: impl FnOnce(),
) -> Vec<&'static str> {
    WATCH.set(Some(Watch { calls: Vec::new(), refuses: Box::new(refuses) }));
    work();
    WATCH.take().map(|watch| watch.calls).unwrap_or_default()
}

/// Notes a call, and says whether it may go ahead.
pub(super) fn allows(name: &'static str) -> bool {
    let note = |watch: &mut Watch| {
        watch.calls.push(name);
        !(watch.refuses)(name)
    };
    // How often a wait polls is a matter of chance.
    name == "clGetEventInfo"
        || WATCH.try_with(|watch| watch.borrow_mut().as_mut().is_none_or(note)).unwrap_or(true)
}
