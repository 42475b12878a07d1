//! Input past a limit, and headers that claim a huge size, with little memory and little time.

use std::process::Output;
use std::time::Duration;

use assert_cmd::Command;
use symphonia::core::checksum::Crc32;
use symphonia::core::io::Monitor;

use crate::rig::{Folder, Printed, noise};

/// Five times the second that a refusal may take.
const TIMEOUT: Duration = Duration::from_secs(5);
const FRAMES: usize = 4800;
/// The commands that read audio, each with what else it needs. The first is the window.
const READERS: [&str; 5] = ["", "analyze", "render -o out.png", "export bands -o out.csv", "monitor"];

const CHANNELS: &str = "limit of 1 to 64";
const RATE: &str = "1.536 MHz";
const HUGE: &[u8] = b"\x7f\xff\xff\xf0";
const HUGE_LE: &[u8] = b"\xf0\xff\xff\x7f";
const HUGE_64: &[u8] = b"\x3f\xff\xff\xff\xff\xff\xff\xf0";
const HUGE_64_LE: &[u8] = b"\xf0\xff\xff\xff\xff\xff\xff\x3f";

/// A file, a marker in it, an offset from the marker's last place, and what is written there.
type Patch = (&'static str, &'static [u8], isize, &'static [u8]);

/// Runs the program in 1 GiB of address space, with no display.
fn run_capped(folder: &Folder, arguments: &str) -> (Option<i32>, Printed) {
    let mut command = Command::new("prlimit");
    command.args(["--as=1073741824", env!("CARGO_BIN_EXE_hertzfall")]).args(arguments.split_whitespace());
    // For each thread's arena, glibc would reserve 64 MiB of addresses that hold no memory.
    command.env("MALLOC_ARENA_MAX", "1").env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    command.env("XDG_CONFIG_HOME", folder.path("")).current_dir(folder.path(""));
    let output: Output = command.timeout(TIMEOUT).output().unwrap();
    (output.status.code(), output.into())
}

#[track_caller]
fn assert_refused(folder: &Folder, arguments: &str, status: i32, limit: &str) {
    let (code, Printed { out, err }) = run_capped(folder, arguments);
    assert!(
        code == Some(status) && out.is_empty() && err.contains(limit),
        "{arguments}: {code:?} {out}{err}"
    );
    assert!(!folder.names().iter().any(|name| name.starts_with("out")), "{arguments} leaves a file");
}

fn folder_of_formats() -> Folder {
    let folder = Folder::with(&noise(FRAMES));
    // Some encoders refuse a lone channel that is marked as front left.
    folder.encode("-ac 1 mono.wav");
    folder.write("in.wav", folder.read("mono.wav"));
    folder.encode(
        "a.wav -rf64 always rf64.wav a.aiff a.au a.caf -c alac alac.caf -c adpcm_ima_qt ima.caf a.flac a.m4a \
         -c alac alac.m4a a.ogg a.opus -c pcm_s16le a.mka -c flac flac.mka a.mp3",
    );
    folder
}

/// Writes the patched file, and returns its name.
fn patched(folder: &Folder, (name, marker, offset, new): Patch) -> String {
    let last = |bytes: &[u8], marker: &[u8]| bytes.windows(marker.len()).rposition(|found| found == marker);
    let mut bytes = folder.read(name);
    let at = last(&bytes, marker).unwrap().checked_add_signed(offset).unwrap();
    bytes[at..][..new.len()].copy_from_slice(new);
    if let Some(start) = last(&bytes[..at], b"OggS") {
        let (page, mut sum) = (&mut bytes[start..], Crc32::new(0));
        let length =
            27 + page[27..][..page[26].into()].iter().map(|&size| 1 + usize::from(size)).sum::<usize>();
        page[22..26].fill(0);
        sum.process_buf_bytes(&page[..length]);
        page[22..26].copy_from_slice(&sum.crc().to_le_bytes());
    }
    let name = format!("at-{at}-of-{name}");
    folder.write(&name, bytes);
    name
}

#[test]
fn a_flag_past_a_limit_is_a_wrong_call_that_names_the_limit() {
    let folder = Folder::with(&[0.5; 100]);
    let refused = |call: String, limit| assert_refused(&folder, &call, 2, limit);
    let captures = READERS.iter().chain(&["record -o out.wav"]).map(|call| format!("{call} --input demo"));
    for call in captures.chain(["generate sine -o out.wav".to_owned()]) {
        refused(format!("{call} --channels 65"), CHANNELS);
        refused(format!("{call} --rate 1536001"), RATE);
        refused(format!("{call} --rate 1e30"), RATE);
    }
    for call in READERS {
        refused(format!("{call} in.wav --raw s16le:48000:65"), CHANNELS);
        refused(format!("{call} in.wav --raw s16le:1536001:1"), RATE);
        // The first is the next length with no large prime factor.
        for size in ["--fft 1049760", "--fft 99999999999", "--fft 131072 --pad 9"] {
            refused(format!("{call} in.wav {size}"), "1048576");
        }
    }
    refused("bench --fft 256,2097152".to_owned(), "1048576");
    refused("generate sine -o out.wav --channel 65".to_owned(), "1 to 64");
    for size in ["16385x100", "100x16385", "4294967296x4294967296", "99999999999999999999999x1"] {
        refused(format!("render in.wav -o out.png --size {size}"), "16384");
    }
}

#[test]
fn a_header_past_a_limit_is_refused_with_the_limit() {
    let folder = folder_of_formats();
    let patches: [(Patch, _); _] = [
        (("a.wav", b"fmt ", 10, b"\x41\0"), CHANNELS),
        (("a.wav", b"fmt ", 12, b"\x01\x70\x17\0"), RATE),
        (("rf64.wav", b"fmt ", 10, b"\xff\xff"), CHANNELS),
        (("rf64.wav", b"fmt ", 12, b"\xff\xff\xff\xff"), RATE),
        (("a.aiff", b"COMM", 8, b"\0\x41"), CHANNELS),
        (("a.aiff", b"COMM", 16, b"\x40\x14"), RATE),
        (("a.au", b".snd", 20, b"\0\0\0\x41"), CHANNELS),
        (("a.au", b".snd", 16, b"\0\x17\x70\x01"), RATE),
        (("a.caf", b"desc", 28, b"\0\0\0\x82\0\0\0\x01\0\0\0\x41"), CHANNELS),
        (("a.caf", b"desc", 12, b"\x41\x47"), RATE),
        (("alac.m4a", b"alac", 28, b"\0\x17\x70\x01"), RATE),
        (("a.ogg", b"\x01vorbis", 11, b"\x41"), CHANNELS),
        (("a.ogg", b"\x01vorbis", 12, b"\x01\x70\x17\0"), RATE),
        (("a.mka", b"\x9f\x81\x01\xb5", 2, b"\x41"), CHANNELS),
        (("a.mka", b"\x9f\x81\x01\xb5", 5, b"\x41\x47"), RATE),
    ];
    for (index, (patch, limit)) in patches.into_iter().enumerate() {
        let name = patched(&folder, patch);
        // Every command opens a file in the same way, so one format is tried with them all.
        for call in if index < 2 { &READERS[..] } else { &READERS[1..2] } {
            assert_refused(&folder, &format!("{call} {name}"), 1, limit);
        }
    }
}

#[test]
fn a_header_that_claims_a_huge_size_is_refused_or_read_as_the_little_that_is_there() {
    let folder = folder_of_formats();
    let patches: [Patch; _] = [
        ("a.wav", b"RIFF", 4, HUGE_LE),
        ("a.wav", b"fmt ", 4, HUGE_LE),
        ("a.wav", b"data", 4, HUGE_LE),
        ("rf64.wav", b"ds64", 8, HUGE_64_LE),
        ("rf64.wav", b"ds64", 16, HUGE_64_LE),
        ("rf64.wav", b"ds64", 16, &[0xff; 8]),
        ("a.aiff", b"FORM", 4, HUGE),
        ("a.aiff", b"COMM", 10, HUGE),
        ("a.aiff", b"SSND", 4, HUGE),
        ("a.caf", b"data", 4, HUGE_64),
        ("a.caf", b"desc", 28, HUGE),
        ("ima.caf", b"desc", 32, HUGE),
        ("alac.caf", b"kuki", 4, HUGE_64),
        ("alac.caf", b"pakt", 12, HUGE_64),
        ("alac.caf", b"pakt", 20, HUGE_64),
        ("a.flac", b"fLaC", 22, HUGE),
        ("a.flac", b"fLaC", 43, b"\xff\xff\xff"),
        ("a.flac", b"fLaC", 46, HUGE_LE),
        ("a.m4a", b"mdat", -4, HUGE),
        ("a.m4a", b"moov", -4, HUGE),
        ("a.m4a", b"mdhd", 20, HUGE),
        ("a.m4a", b"elst", 8, HUGE),
        ("a.m4a", b"stts", 12, HUGE),
        ("a.m4a", b"stsz", 12, HUGE),
        ("a.m4a", b"stsz", 16, HUGE),
        ("alac.m4a", b"alac", 8, HUGE),
        ("a.ogg", b"OggS", 6, HUGE_64_LE),
        ("a.ogg", b"\x03vorbis", 7, HUGE_LE),
        ("a.opus", b"OggS", 6, HUGE_64_LE),
        // The segment's size, its duration, a cluster's size and the size of the codec's header.
        ("a.mka", b"\x18\x53\x80\x67", 4, b"\x01\x7f\xff\xff\xff\xff\xff\xf0"),
        ("a.mka", b"\x44\x89\x88", 3, b"\x43\x40"),
        ("a.mka", b"\x1f\x43\xb6\x75", 4, b"\x01\x7f\xff\xff\xff\xff\xff\xf0"),
        ("flac.mka", b"fLaC", -1, b"\x08\x7f\xff\xff\xf0"),
        ("a.mp3", b"ID3\x04", 6, b"\x7f\x7f\x7f\x7f"),
        ("a.mp3", b"TSSE", 4, b"\x7f\x7f\x7f\x7f"),
        ("a.mp3", b"Info", 8, HUGE),
    ];
    let mut faults = Vec::new();
    for patch in patches {
        let name = patched(&folder, patch);
        for call in ["analyze --json", "render -o out.png --force --bare --size 64x64"] {
            let (code, printed) = run_capped(&folder, &format!("{call} {name} --device cpu"));
            let is_sound = match code {
                // A lossy codec adds up to a few packets.
                Some(0) => {
                    printed.out.is_empty() || printed.json()["frames"].as_u64() <= Some(2 * FRAMES as u64)
                }
                Some(1) => printed.err.contains(&format!("error: {name}: ")),
                _ => false,
            };
            if !is_sound || printed.err.contains("panicked") {
                faults.push(format!("{call} {name}: {code:?} {:.200} {}", printed.out, printed.err));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}
