//! A full disk, folders that can't be written, and two windows that share theirs.

use std::fs;
use std::io::{self, Read, Write};
use std::path::Path;

use hound::WavReader;
use tempfile::TempDir;

use crate::rig::{Window, settings_file};
use crate::support::sound_server::wait_until;

/// A pipe has a history like an input's, and fills it as fast as it is written to.
const PIPE: &str = "--device cpu --channel mix --raw u8:1536000:64 -";
/// More samples than the history's 256 MiB of memory hold. The rest need the spool.
const SPILLING: u64 = 72 << 20;
const FULL: &str = "File too large";

/// Writes silence until the history needs its spool.
fn overfill(pipe: &mut impl Write) {
    io::copy(&mut io::repeat(128).take(SPILLING), pipe).unwrap();
}

fn has_setting(home: &Path, line: &str) -> bool {
    fs::read_to_string(settings_file(home)).is_ok_and(|text| text.contains(line))
}

#[test]
fn a_full_disk_is_named_by_all_that_writes_and_harms_no_old_file() {
    let folder = TempDir::new().unwrap();
    let home = folder.path();
    let old_files = [settings_file(home), home.join("old.wav"), home.join("old.png")];
    old_files.iter().for_each(|path| fs::write(path, "version = 1").unwrap());
    let mut window = Window::open(home, "--input demo --device cpu", |command| command);
    window.expect("capturing");
    window.limit_files("900");

    window.press_and_choose("r", "new\u{1b}.wav");
    assert!(window.expect("can't write new\\u{1b}.wav").contains(FULL));
    let (recording, frame_bytes) = (home.join("new\u{1b}.wav"), 8);
    let header = fs::read(&recording).unwrap().windows(4).position(|id| id == b"data").unwrap() + 8;
    assert_eq!(WavReader::open(recording).unwrap().duration() as usize, (900 - header) / frame_bytes);
    for (key, name) in [("ctrl+s", "old.wav"), ("ctrl+e", "old.png")] {
        window.press_and_choose(key, name);
        assert!(window.expect(name).contains(FULL));
    }
    window.press("d");
    assert!(window.expect("The settings can't be saved").contains(FULL));
    window.assert_responds();
    assert!(old_files.iter().all(|path| fs::read(path).unwrap() == b"version = 1"));
    let mut entries = walkdir::WalkDir::new(home).into_iter().flatten();
    assert!(entries.all(|entry| entry.path().extension().is_none_or(|ending| ending != "part")));

    window.limit_files("unlimited");
    window.press_and_choose("ctrl+s", "old.wav");
    window.expect("saved old.wav");
    assert!(!window.quit().contains("frames lost"));
    assert!(has_setting(home, "persistence = true"));
}

#[test]
fn folders_that_cannot_be_written_are_named_and_stop_nothing() {
    let home = TempDir::new().unwrap();
    // Permissions don't stop root, but nobody can make a folder inside a file.
    let file = home.path().join("file");
    fs::write(&file, "").unwrap();
    let mut window = Window::open(home.path(), PIPE, |command| {
        command.env("XDG_CONFIG_HOME", &file).env("HERTZFALL_CACHE_DIR", file.join("cache"))
    });
    let mut pipe = window.standard_input();
    window.press("d");
    assert!(window.expect("The settings can't be saved").contains("Not a directory"));
    overfill(&mut pipe);
    window.expect("The history is shorter than asked, because the cache folder can't be written");
    window.assert_responds();
    assert!(!window.quit().contains("can't be used"));
}

#[test]
fn two_windows_keep_each_others_settings_and_only_one_finds_its_spool_full() {
    let folder = TempDir::new().unwrap();
    let home = folder.path();
    let [mut first, mut second] = [(); 2].map(|()| Window::open(home, PIPE, |command| command));
    for (window, key, line) in [(&first, "d", "persistence = true"), (&second, "v", "mode = \"multi\"")] {
        window.press(key);
        wait_until("the change is saved", || has_setting(home, line));
    }
    assert!(has_setting(home, "persistence = true"));

    let mut pipes = [first.standard_input(), second.standard_input()];
    first.limit_files("1000000");
    pipes.iter_mut().for_each(overfill);
    assert!(first.expect("The history is shorter than asked").contains(FULL));
    let cache = home.join("cache").canonicalize().unwrap();
    wait_until("the other spool grows", || {
        let open = fs::read_dir(format!("/proc/{}/fd", second.process.0.id())).unwrap().flatten();
        let mut spools = open.map(|entry| entry.path());
        spools.any(|file| {
            file.read_link().is_ok_and(|path| path.starts_with(&cache))
                && file.metadata().is_ok_and(|data| data.len() >= 16 << 20)
        })
    });
    first.assert_responds();
    first.quit();
    assert!(!second.quit().contains("shorter"));
}
