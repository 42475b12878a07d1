//! What only a source's own events show. The program's tests cover the formats.

mod properties;

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use super::*;
use crate::audio::Event;
use crate::units::Frames;

/// Two seconds of noise at 48 kHz, encoded by ffmpeg, whose last argument names the result.
fn encode(folder: &TempDir, arguments: &str) -> PathBuf {
    let call = format!("-v error -f lavfi -i anoisesrc=d=2:seed=1 {arguments}");
    assert!(Command::new("ffmpeg").current_dir(folder).args(call.split(' ')).status().unwrap().success());
    folder.path().join(arguments.rsplit(' ').next().unwrap())
}

fn source(path: &Path) -> Box<dyn Source> {
    open(&path.to_owned().into()).unwrap()
}

/// Reads mono audio to its end, which must come with no gap or warning.
fn count_frames(source: &mut dyn Source) -> usize {
    let mut count = 0;
    loop {
        match source.next().unwrap() {
            Event::Frames { samples, .. } => count += samples.len(),
            Event::Idle => {}
            Event::End => return count,
            other => panic!("{other:?}"),
        }
    }
}

/// A header for 16-bit mono at 48 kHz.
fn header(data_bytes: u32) -> Vec<u8> {
    let format = b"WAVEfmt \x10\0\0\0\x01\0\x01\0\x80\xbb\0\0\0\x77\x01\0\x02\0\x10\0data";
    [b"RIFF".as_slice(), &data_bytes.saturating_add(36).to_le_bytes(), format, &data_bytes.to_le_bytes()]
        .concat()
}

#[test]
fn the_expected_length_is_right_or_missing() {
    let folder = TempDir::new().unwrap();
    for name in ["a.wav", "a.flac", "a.aiff", "a.caf", "a.m4a", "a.mp3", "a.ogg", "a.opus"] {
        let path = encode(&folder, name);
        assert_eq!(source(&path).expected_length(), Some(Frames(96_000)), "{name}");
    }
    let read = |name: &str| fs::read(folder.path().join(name)).unwrap();
    let other = fs::read(encode(&folder, "b.ogg")).unwrap();
    let bare = fs::read(encode(&folder, "-q:a 0 -write_xing 0 b.mp3")).unwrap();
    let cases = [
        (read("a.wav").repeat(2), None),
        (read("a.mp3").repeat(2), None),
        ([read("a.ogg"), other].concat(), None),
        (bare, None),
        ([header(0), vec![0; 200]].concat(), Some(Frames(100))),
        ([header(u32::MAX), vec![0; 200]].concat(), Some(Frames(100))),
    ];
    for (index, (bytes, expected)) in cases.into_iter().enumerate() {
        fs::write(folder.path().join("odd"), bytes).unwrap();
        assert_eq!(source(&folder.path().join("odd")).expected_length(), expected, "{index}");
    }
}

#[cfg(unix)]
#[test]
fn a_pipe_delivers_each_frame_as_it_arrives_and_goes_on_past_its_header_s_length() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("pipe");
    assert!(Command::new("mkfifo").arg(&path).status().unwrap().success());
    // Opened for reading too, so that opening doesn't wait for a reader.
    let mut pipe = File::options().read(true).write(true).open(&path).unwrap();
    pipe.write_all(&[header(6), vec![0, 0x40, 0]].concat()).unwrap();
    let mut source = source(&path);
    assert!(matches!(source.next(), Ok(Event::Format(_))));
    assert!(matches!(source.next(), Ok(Event::Frames { samples: [0.5], .. })));
    pipe.write_all(&[0xc0]).unwrap();
    assert!(matches!(source.next(), Ok(Event::Frames { samples: [-0.5], .. })));

    // When the length runs out, a second header may follow, or just more samples.
    pipe.write_all(&[vec![0; 2], header(7), vec![0; 200]].concat()).unwrap();
    drop(pipe);
    assert_eq!((source.expected_length(), count_frames(source.as_mut())), (None, 101));
}

#[cfg(target_os = "linux")]
#[test]
fn ffmpeg_ends_with_its_source() {
    let folder = TempDir::new().unwrap();
    let mut source = source(&encode(&folder, "a.au"));
    let children = || fs::read_to_string("/proc/thread-self/children").unwrap();
    assert!(matches!(source.next(), Ok(Event::Format(_))));
    assert_eq!(children().split_whitespace().count(), 1);
    drop(source);
    assert_eq!(children(), "");
}
