//! How a file is recognised.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use super::*;
use crate::audio::record::Recording;
use crate::tape::Tape;

fn annotate(home: &Path) {
    let (mut workspace, take) = open_with_file(home);
    add(&mut workspace, take, marker(100, "Owl"));
}

/// The labels of a file in a later run, and what the user is told.
fn reopened(home: &Path, name: &str) -> (String, String) {
    let mut workspace = open(home);
    let take = open_file(&mut workspace, &home.join(name));
    (labels(&workspace, take).join(" "), workspace.poll().concat())
}

#[test]
fn a_moved_file_keeps_its_annotations_and_nothing_is_written_beside_it() {
    let home = home();
    annotate(home.path());
    fs::create_dir(home.path().join("elsewhere")).unwrap();
    fs::rename(home.path().join("a.wav"), home.path().join("elsewhere/b.wav")).unwrap();
    assert_eq!(reopened(home.path(), "elsewhere/b.wav"), ("Owl".to_owned(), String::new()));
    assert_eq!(fs::read_dir(home.path().join("elsewhere")).unwrap().count(), 1);
    write_wav(&home.path().join("other.wav"), &[0.25; 4800]);
    assert_eq!(reopened(home.path(), "other.wav"), Default::default());
}

#[test]
fn a_changed_file_keeps_its_annotations_and_says_so_once() {
    // The longer file is hashed in part, and this sample lies between two of its blocks.
    for (frames, changed) in [(4800, 4000), (10_000_000, 36_000)] {
        let (home, mut samples) = (home(), vec![0.5; frames]);
        let path = home.path().join("a.wav");
        write_wav(&path, &samples);
        annotate(home.path());
        samples[changed] = 0.0;
        write_wav(&path, &samples);
        let (labels, notice) = reopened(home.path(), "a.wav");
        assert!(labels == "Owl" && notice.contains("a.wav has changed"), "{labels}: {notice}");
        assert_eq!(reopened(home.path(), "a.wav"), ("Owl".to_owned(), String::new()));
    }
}

#[test]
fn a_cue_becomes_an_annotation_once_and_stays_deleted() {
    let home = home();
    let tape = Arc::new(Tape::of(48_000, 1, &[0.5; 4800]));
    let cues = vec![marker(10, "One").cue(), marker(20, "Two").cue()];
    drop(
        Recording { cues, ..Recording::of(&tape, tape.span()) }
            .save(&home.path().join("a.wav"), || {})
            .unwrap(),
    );
    assert_eq!(reopened(home.path(), "a.wav").0, "One Two");
    let (mut workspace, take) = open_with_file(home.path());
    workspace.edit(Edit::Annotation(take, work(&workspace, take).in_order()[0].0, None));
    drop(workspace);
    assert_eq!(reopened(home.path(), "a.wav").0, "Two");
}

#[test]
fn a_file_that_is_replaced_by_a_known_one_keeps_its_annotations_unless_the_program_wrote_it() {
    for (is_ours, expected) in [(false, "Owl"), (true, "")] {
        let home = home();
        annotate(home.path());
        write_wav(&home.path().join("b.wav"), &[0.25; 4800]);
        reopened(home.path(), "b.wav");
        fs::copy(home.path().join("b.wav"), home.path().join("a.wav")).unwrap();
        if is_ours {
            open(home.path()).forget_path(&home.path().join("a.wav"));
        }
        for _ in 0..2 {
            assert_eq!(reopened(home.path(), "a.wav").0, expected);
        }
    }
}

#[test]
fn a_cleared_workspace_names_no_file_until_that_is_edited_again() {
    let home = home();
    let (mut workspace, take) = open_with_file(home.path());
    poll_until(&mut workspace, |workspace| workspace.recent().len() == 1);
    workspace.clear();
    poll_until(&mut workspace, |workspace| workspace.recent().is_empty());
    add(&mut workspace, take, marker(0, "Owl"));
    drop(workspace);
    assert_eq!(reopened(home.path(), "a.wav").0, "Owl");
}
