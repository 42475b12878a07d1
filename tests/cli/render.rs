//! Pictures, read back from their files.

use std::fs::{self, File};
use std::io::{Cursor, Write};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::rig::{DEVICES, Folder, Printed, RATE, decibels, noise, tone};

/// A bare picture whose grays are levels, with 240 Hz a row.
const GRAY: &str = "--bare --size 200x100 --palette gray --scale linear";
/// Half a step of gray, and a little for the steps of levels.
const TOLERANCE_DB: f64 = 0.35;

/// Rows of pixels, from the top down.
fn pixels(folder: &Folder, name: &str) -> Vec<Vec<[u8; 3]>> {
    let mut reader = png::Decoder::new(Cursor::new(folder.read(name))).read_info().unwrap();
    let (width, height) = reader.info().size();
    let mut pixels = vec![[0; 3]; (width * height) as usize];
    reader.next_frame(pixels.as_flattened_mut()).unwrap();
    pixels.chunks(width as usize).map(<[_]>::to_vec).collect()
}

/// The level of each pixel, row by row from the top.
fn levels(folder: &Folder, arguments: &str) -> Vec<Vec<f64>> {
    folder.run(&format!("render in.wav -o out.png --force {GRAY} {arguments}"), 0);
    let level = |&[gray, ..]: &[u8; 3]| f64::from(gray) / 255.0 * 120.0 - 120.0;
    pixels(folder, "out.png").iter().map(|row| row.iter().map(level).collect()).collect()
}

#[track_caller]
fn assert_all_near(levels: &[f64], expected: f64) {
    assert!(
        levels.iter().all(|level| (level - expected).abs() < TOLERANCE_DB),
        "{levels:?} is not {expected}"
    );
}

#[test]
fn a_tone_has_its_row_and_level_from_edge_to_edge_of_an_excerpt() {
    let folder = Folder::with(&tone(3000.0, 0.1, 96_000));
    for device in DEVICES {
        let rows = levels(&folder, &format!("--start 0.3 --duration 1.234 --device {device}"));
        assert_all_near(&rows[99 - 3000 / 240], -20.0);
        assert_all_near(&rows[50], -120.0);
    }
}

#[test]
fn every_mode_keeps_a_tones_level_and_a_lone_click_while_the_hop_grows() {
    // With 16 channels, the first batch is short enough for a finer hop than the last.
    let mut samples = vec![0.0; 16 * 300_000];
    samples.iter_mut().step_by(16).zip(tone(3100.0, 0.1, 300_000)).for_each(|(slot, sample)| *slot = sample);
    samples[16 * 20_250] += 1.0;
    let folder = Folder::new();
    folder.wav("in.wav", RATE, 16, &samples);
    for mode in ["multi", "sharp", "multi-sharp"] {
        let rows = levels(&folder, &format!("--mode {mode} --channel 1 --device cpu"));
        let tone = &rows[99 - 3100 / 240][2..198];
        assert!(tone.iter().all(|level| (level + 20.0).abs() < 1.0), "{mode}: {tone:?}");
        let lit: Vec<_> = (2..198).filter(|&x| rows[30][x] > -90.0).collect();
        assert_eq!(lit, [20_250 / 1500], "{mode}");
    }
}

#[test]
fn the_automatic_range_brings_up_a_quiet_tone_and_leaves_its_noise_dark() {
    // In a bin, the noise lies about 60 dB below the tone.
    let samples =
        tone(12_120.0, 1e-6, 48_000).into_iter().zip(noise(48_000)).map(|(tone, noise)| tone + 1e-7 * noise);
    let folder = Folder::with(&samples.collect::<Vec<_>>());
    let tone_and_top = |flags| {
        let rows = levels(&folder, flags);
        [49, 0].map(|row| rows[row].iter().sum::<f64>() / 200.0)
    };
    assert!(tone_and_top("").iter().all(|&level| level < -119.0));
    let [tone, top] = tone_and_top("--range auto");
    assert!(tone > -24.0 && top < -96.0, "{tone} over {top}");
}

#[test]
fn a_tilt_brings_up_the_treble() {
    let folder = Folder::with(&noise(48_000).iter().map(|sample| sample * 1e-5).collect::<Vec<_>>());
    let top_row = |flags| levels(&folder, flags)[0].iter().sum::<f64>() / 200.0;
    let lift = top_row("--range -160,-40 --tilt 6") - top_row("--range -160,-40");
    assert!((lift - 6.0 * 23.88_f64.log2()).abs() < TOLERANCE_DB, "{lift}");
    folder.assert_refuses("render in.wav --tilt 40", 2, "-12 to 12");
}

#[test]
fn every_click_shows_at_its_place_however_often_the_columns_have_merged() {
    // With 4 channels, a batch is 262144 frames. These clicks lie on windows' centres, at the ends too.
    let (frames, clicks) = (1_200_128, [0, 128_000, 262_144, 524_288, 802_816, 1_200_064]);
    let mut samples = vec![0_i8; frames * 4];
    clicks.iter().for_each(|frame| samples[frame * 4] = -128);
    let folder = Folder::new();
    let spec = hound::WavSpec {
        channels: 4,
        sample_rate: RATE,
        bits_per_sample: 8,
        sample_format: hound::SampleFormat::Int,
    };
    folder.wav_as("in.wav", spec, &samples);

    // A click in the middle of a Hann window of N frames reads 20·log10(4/N).
    let row = &levels(&folder, "--channel 1 --fft 256")[50];
    let places = clicks.map(|frame| frame * 200 / frames);
    assert_all_near(&places.map(|x| row[x]), 2.0 * decibels(4.0 / 256.0));
    assert!(
        (0..200).all(|x| row[x] == -120.0 || places.iter().any(|place| place.abs_diff(x) <= 1)),
        "{row:?}"
    );
    // Here the first batch is analysed at a shorter hop than the rest.
    let row = &levels(&folder, "--channel 1 --fft 4096 --start 5")[50];
    let loudest = row[3..=5].iter().copied().fold(f64::MIN, f64::max);
    assert_all_near(&[loudest], 2.0 * decibels(4.0 / 4096.0));
}

#[test]
fn mean_pooling_shows_the_mean_power() {
    // A tone on a bin, which is on in half of each pixel's 32 windows.
    let mut samples = tone(3000.0, 0.1, 200 * 8192);
    samples.chunks_mut(8192).for_each(|pixel| pixel[1920..6016].fill(0.0));
    let folder = Folder::with(&samples);
    let flags = "--fft 256 --overlap 0 --window rectangular --freq 2901,3101";
    for (pool, expected) in [("max", -20.0), ("mean", -20.0 + decibels(0.5))] {
        assert_all_near(&levels(&folder, &format!("{flags} --pool {pool}"))[50][1..199], expected);
    }
}

#[test]
fn each_channel_has_a_lane_and_only_a_cancelled_mix_is_warned_of() {
    let folder = Folder::new();
    let samples: Vec<_> = tone(3000.0, 0.1, 48_000).iter().flat_map(|x| [*x, x * -0.1]).collect();
    folder.wav("in.wav", RATE, 2, &samples);
    let rows = levels(&folder, "--channel all");
    assert_all_near(&rows[49 - 3000 / 480][20..180], -20.0);
    assert_all_near(&rows[99 - 3000 / 480][20..180], -40.0);
    assert_eq!(folder.run(&format!("render in.wav -o a.png {GRAY} --channel all"), 0).err, "");
    assert!(
        folder
            .run(&format!("render in.wav -o b.png {GRAY} --channel mix"), 0)
            .err
            .contains("try --channel 1")
    );
}

#[test]
fn standard_input_gives_the_same_picture_as_the_file() {
    let folder = Folder::with(&noise(30_000));
    folder.run(&format!("render in.wav {GRAY}"), 0);
    let mut command = folder.command(&format!("render - {GRAY}"));
    assert_eq!(
        Printed::from(command.stdin(File::open(folder.path("in.wav")).unwrap()).output().unwrap()).out,
        "stdin.png\n"
    );
    assert_eq!(folder.read("stdin.png"), folder.read("in.png"));
}

#[test]
fn two_frames_and_a_live_input_each_make_a_labelled_picture() {
    let folder = Folder::with(&[0.5; 2]);
    for source in ["in.wav", "--input demo --duration 200ms"] {
        folder.run(&format!("render {source} -o out.png --force --size 400x300 --palette viridis"), 0);
        let rows = pixels(&folder, "out.png");
        assert_eq!([rows[0].len(), rows.len()], [400, 300]);
        assert!(rows[200][72..314].iter().all(|&pixel| pixel != rows[0][0]), "{source} leaves a hole");
    }
}

#[test]
fn a_batch_names_its_bad_file_and_keeps_namesakes_apart() {
    let folder = Folder::new();
    for name in ["a", "b"] {
        fs::create_dir(folder.path(name)).unwrap();
        folder.wav(&format!("{name}/x.wav"), RATE, 1, &noise(999));
    }
    folder.write("a/bad.wav", "no audio");
    let Printed { out, err } = folder.run(&format!("render a b --out-dir new/pictures {GRAY}"), 1);
    assert!(err.contains("bad.wav") && err.lines().count() == 1, "{err}");
    let mut written: Vec<_> = out.lines().collect();
    written.sort_unstable();
    assert_eq!(written, ["new/pictures/a-x.wav.png", "new/pictures/b-x.wav.png"]);
    assert_eq!(fs::read_dir(folder.path("new/pictures")).unwrap().count(), 2);
}

#[test]
fn audio_is_never_written_over() {
    let folder = Folder::with(&[0.5; 100]);
    let audio = folder.read("in.wav");
    folder.write("other.wav", &audio);
    fs::hard_link(folder.path("other.wav"), folder.path("in.png")).unwrap();
    folder.assert_refuses("render other.wav -o in.png --force", 2, "never replaced");
    folder.assert_refuses("render in.wav -o other.wav --force", 2, "FILE.png");
    folder.assert_refuses("render in.wav", 1, "--force");
    assert!(folder.run(&format!("render in.wav other.wav --force {GRAY}"), 1).err.contains("never replaced"));
    assert_eq!(folder.names(), ["in.png", "in.wav", "other.png", "other.wav"]);
    assert!(folder.read("other.wav") == audio && folder.read("in.png") == audio);
}

#[test]
fn a_wrong_call_is_refused_before_anything_is_written() {
    let folder = Folder::with(&[0.5; 100]);
    for (flags, cause) in [
        ("--size 16385x100", "16384"),
        ("--size 0x100", "1920x1080"),
        ("--size 200x100", "--bare"),
        ("in.wav -o out.png", "--out-dir"),
    ] {
        folder.assert_refuses(&format!("render in.wav {flags}"), 2, cause);
    }
    assert_eq!(folder.names(), ["in.wav"]);
}

#[cfg(unix)]
#[test]
fn an_interrupted_run_leaves_no_file() {
    let folder = Folder::with(&noise(1000));
    for signal in ["-INT", "-TERM"] {
        let mut command = folder.command("render - -o out.png");
        let mut child = command.stdin(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        // The pipe stays open, and the run waits for the rest.
        let mut pipe = child.stdin.take().unwrap();
        pipe.write_all(&folder.read("in.wav")[..2000]).unwrap();
        let deadline = Instant::now() + Duration::from_secs(60);
        while folder.names().len() < 2 {
            assert!(Instant::now() < deadline, "no file was started");
            std::thread::sleep(Duration::from_millis(5));
        }
        Command::new("kill").args([signal, &child.id().to_string()]).status().unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(1));
        assert_eq!(folder.names(), ["in.wav"]);
    }
}

#[test]
fn a_range_above_nyquist_brings_a_warning() {
    let folder = Folder::with(&noise(4800));
    let err = |range| folder.run(&format!("render in.wav -o out.png --force {GRAY} --freq {range}"), 0).err;
    assert!(err("24k,40k").contains("above Nyquist, 24"), "{}", err("24k,40k"));
    assert_eq!(err("20k,40k"), "");
}

#[test]
fn a_small_picture_leaves_most_of_each_side_to_the_plot() {
    let folder = Folder::with(&noise(48_000));
    folder.run("render in.wav -o out.png --size 300x200 --palette gray --range -200,-150", 0);
    let rows = pixels(&folder, "out.png");
    assert!(rows[100].iter().filter(|&&pixel| pixel == [255; 3]).count() > 210);
    assert!(rows.iter().filter(|row| row[150] == [255; 3]).count() > 110);
}
