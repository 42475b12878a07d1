//! The workspace, on real files in a temporary folder.

mod clips;
mod files;
mod safety;
mod timelines;
mod walk;

use std::path::Path;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use tempfile::TempDir;

use super::identity::TakeId;
use super::*;
use crate::audio::file;
use crate::dsp::test_signals::write_wav;
use crate::measure::trace;
use crate::settings::Channel;
use crate::tape::Tape;
use crate::units::{Frame, Frames, Span};

/// Only a hang takes this long.
const TIMEOUT: Duration = Duration::from_secs(60);

fn folder_in(home: &Path) -> Folder {
    Folder::new(home.join("workspace"))
}

fn open(home: &Path) -> Workspace {
    Workspace::open(Some(folder_in(home)), Arc::new(|| {}))
}

/// A folder that holds `a.wav`.
fn home() -> TempDir {
    let home = TempDir::new().unwrap();
    write_wav(&home.path().join("a.wav"), &[0.5; 4800]);
    home
}

/// Shows a file to the workspace, as the window does.
fn open_file(workspace: &mut Workspace, path: &Path) -> TakeId {
    let location = path.to_owned().into();
    let identity = FileIdentity::of(&location, &*file::open(&location).unwrap()).unwrap();
    let tape = Arc::new(Tape::of(48_000, 1, &[]));
    workspace.add_take(&tape, &path.file_name().unwrap().to_string_lossy(), Some(&identity));
    workspace.work_on(tape.id()).unwrap().id
}

/// A workspace with `a.wav` open.
fn open_with_file(home: &Path) -> (Workspace, TakeId) {
    let mut workspace = open(home);
    let take = open_file(&mut workspace, &home.join("a.wav"));
    (workspace, take)
}

fn marker(frame: i64, label: &str) -> Annotation {
    let span = Span::at(Frame(frame), Frames(0));
    Annotation::new(Region { span, band: None, channel: Channel::Loudest }, label.to_owned())
}

fn add(workspace: &mut Workspace, take: TakeId, annotation: Annotation) -> AnnotationId {
    let id = AnnotationId::new();
    workspace.edit(Edit::Annotation(take, id, Some(annotation)));
    id
}

fn work(workspace: &Workspace, take: TakeId) -> &TakeWork {
    &workspace.takes[&take].work
}

fn labels(workspace: &Workspace, take: TakeId) -> Vec<&str> {
    work(workspace, take).in_order().into_iter().map(|(_, annotation)| annotation.label.as_str()).collect()
}

fn stored_trace(name: &str) -> StoredTrace {
    let (_, trace) =
        trace::file::parse(String::new(), include_bytes!("../../../tests/fixtures/trace-v1.json")).unwrap();
    StoredTrace { name: name.to_owned(), colour: 2, is_shown: true, trace: Arc::new(trace) }
}

/// Polls until `is_done`, and gives the notices that came meanwhile.
#[track_caller]
fn poll_until(workspace: &mut Workspace, is_done: impl Fn(&Workspace) -> bool) -> Vec<String> {
    let (started, mut notices) = (Instant::now(), workspace.poll());
    while !is_done(workspace) {
        assert!(started.elapsed() < TIMEOUT, "it never happened: {notices:?}");
        thread::sleep(Duration::from_millis(5));
        notices.extend(workspace.poll());
    }
    notices
}
