//! Annotations that are made on a timeline, and on its files.

use std::fs;

use super::*;
use crate::audio::timeline::{Scanner, arrange};
use crate::clock::Timing;
use crate::workspace::annotated_until;

/// `card` has a second of audio at 21:00, 21:01 and 21:02. The first two files are alike.
fn home_with_card() -> TempDir {
    let home = home();
    fs::create_dir(home.path().join("card")).unwrap();
    for (minute, level) in [0.25, 0.25, 0.125].into_iter().enumerate() {
        write_wav(&home.path().join(format!("card/20240601_210{minute}00.wav")), &[level; 48_000]);
    }
    home
}

fn open_folder(workspace: &mut Workspace, path: &Path, is_folded: bool) -> TakeId {
    let mut scanner = Scanner::new(vec![path.to_owned().into()], false);
    scanner.scan().unwrap();
    let timeline =
        Arc::new(arrange(&scanner.members(), &Timing { is_folded, ..Timing::default() }).0.remove(0));
    let tape = Arc::new(Tape::of(48_000, 1, &[]));
    workspace.add_take(
        &tape,
        "card",
        Some(&FileIdentity::of_timeline(&path.to_owned().into(), 0, &timeline)),
    );
    workspace.set_timeline(tape.id(), &timeline);
    poll_until(workspace, |workspace| !workspace.is_busy());
    workspace.work_on(tape.id()).unwrap().id
}

fn places(workspace: &Workspace, take: TakeId) -> Vec<(i64, &str)> {
    work(workspace, take)
        .in_order()
        .into_iter()
        .map(|(_, found)| (found.region.span.start.0, found.label.as_str()))
        .collect()
}

const MINUTE: i64 = 60 * 48_000;

#[test]
fn annotations_show_on_a_file_and_on_its_folder_wherever_that_is_moved() {
    let home = home_with_card();
    let (card, moved) = (home.path().join("card"), home.path().join("moved"));
    let mut workspace = open(home.path());
    let third = open_file(&mut workspace, &card.join("20240601_210200.wav"));
    add(&mut workspace, third, marker(3, "Alone"));
    workspace.flush();
    let folder = open_folder(&mut workspace, &card, false);
    for (minute, label) in (0..).zip(["First", "Second", "Third"]) {
        add(&mut workspace, folder, marker(minute * MINUTE + 7, label));
    }
    poll_until(&mut workspace, |workspace| places(workspace, third) == [(3, "Alone"), (7, "Third")]);
    assert_eq!(
        workspace.recent().iter().map(|recent| &recent.name).collect::<Vec<_>>(),
        ["card", "20240601_210200.wav"]
    );
    drop(workspace);
    assert_eq!(
        annotated_until(Some(folder_in(home.path())))(&card.join("20240601_210100.wav")),
        Some(7.0 / 48_000.0)
    );
    assert_eq!(annotated_until(Some(folder_in(home.path())))(&home.path().join("a.wav")), None);

    fs::rename(&card, &moved).unwrap();
    fs::rename(moved.join("20240601_210200.wav"), moved.join("20240601_210500.wav")).unwrap();
    let mut workspace = open(home.path());
    let folder = open_folder(&mut workspace, &moved, false);
    let expected =
        [(7, "First"), (MINUTE + 7, "Second"), (5 * MINUTE + 3, "Alone"), (5 * MINUTE + 7, "Third")];
    assert_eq!(places(&workspace, folder), expected);
    let second = open_file(&mut workspace, &moved.join("20240601_210100.wav"));
    assert_eq!(places(&workspace, second), [(7, "Second")]);
}

#[test]
fn an_annotation_moves_between_files_with_undo_and_follows_its_file_when_time_is_folded() {
    let home = home_with_card();
    let mut workspace = open(home.path());
    let folder = open_folder(&mut workspace, &home.path().join("card"), false);
    let id = add(&mut workspace, folder, marker(2 * MINUTE, "Owl"));
    let moved =
        Annotation { region: marker(5, "").region, ..work(&workspace, folder).annotations[&id].clone() };
    workspace.edit(Edit::Annotation(folder, id, Some(moved)));
    workspace.undo(Some(folder));
    assert_eq!(open_folder(&mut workspace, &home.path().join("card"), true), folder);
    assert_eq!(places(&workspace, folder), [(2 * 48_961, "Owl")]);
    drop(workspace);
    let mut workspace = open(home.path());
    let folder = open_folder(&mut workspace, &home.path().join("card"), false);
    assert_eq!(places(&workspace, folder), [(2 * MINUTE, "Owl")]);
}

#[test]
fn an_open_folder_gets_what_is_drawn_on_a_file_alone_and_a_box_goes_to_the_file_that_it_surrounds() {
    let home = home_with_card();
    let mut workspace = open(home.path());
    let folder = open_folder(&mut workspace, &home.path().join("card"), false);
    let third = open_file(&mut workspace, &home.path().join("card/20240601_210200.wav"));
    add(&mut workspace, third, marker(3, "Alone"));
    poll_until(&mut workspace, |workspace| places(workspace, folder) == [(2 * MINUTE + 3, "Alone")]);
    let mut around = marker(0, "Around");
    around.region.span = Span::new(Frame(2 * MINUTE - 9000), Frame(3 * MINUTE));
    let id = add(&mut workspace, folder, around);
    poll_until(&mut workspace, |workspace| places(workspace, third).len() == 2);
    assert_eq!(work(&workspace, third).annotations[&id].region.span, Span::new(Frame(0), Frame(48_000)));
}
