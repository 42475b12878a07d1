//! The shelf that `analyze` finds in lossy encodes, and in nothing else.

use std::f64::consts::TAU;
use std::fs;

use serde_json::Value;

use crate::rig::{DEVICES, Folder, RATE, assert_near, noise, tone};

/// LAME filters in steps of a 64th of the sample rate, which puts its edge up to half a step off.
const TOLERANCE: f64 = 400.0;
/// The WAV files name their one channel as the left one, which some encoders refuse.
const MONO: &str = "-channel_layout mono";
const FRAMES: usize = 72_000;

/// Noise that falls by 6 dB an octave above `corner` hertz.
fn dull_noise(corner: f64) -> Vec<f32> {
    let share = (1.0 - (-TAU * corner / f64::from(RATE)).exp()) as f32;
    let smooth = |state: &mut f32, sample: f32| {
        *state += (sample - *state) * share;
        Some(*state)
    };
    noise(FRAMES).into_iter().scan(0.0, smooth).collect()
}

/// A chord over beats of dying noise.
fn music() -> Vec<f32> {
    let notes = [110.0, 277.0, 659.0, 1319.0].map(|hz| tone(hz, 0.1, FRAMES));
    let beat = |n: usize| (-((n % 12_000) as f32) / 3000.0).exp();
    let mix = |(n, hiss): (usize, f32)| hiss * beat(n) + notes.iter().map(|note| note[n]).sum::<f32>();
    dull_noise(800.0).into_iter().enumerate().map(mix).collect()
}

fn cutoff(folder: &Folder, arguments: &str) -> Value {
    let report = folder.analyze(&format!("--measure bandwidth --device cpu {arguments}"));
    report["bandwidth"].get("cutoff_hz").unwrap().clone()
}

/// Replaces `in.wav` with what ffmpeg makes of it, under the same name whatever its format.
fn convert(folder: &Folder, arguments: &str) {
    folder.encode(&format!("{arguments} converted"));
    fs::rename(folder.path("converted"), folder.path("in.wav")).unwrap();
}

#[test]
fn mp3_and_aac_end_at_the_cutoff_that_their_encoder_was_given() {
    let folder = Folder::with(&music());
    for (options, name, hz) in [
        ("-b:a 64k", "a.mp3", 11_000),
        ("-b:a 128k", "a.mp3", 16_000),
        ("-b:a 320k", "a.mp3", 20_000),
        ("-q:a 2", "a.mp3", 18_500),
        // AAC keeps whole scale-factor bands, so these lie just under edges of its short windows' bands.
        ("-b:a 64k", "a.m4a", 13_700),
        ("-b:a 160k", "a.m4a", 19_200),
    ] {
        folder.encode(&format!("{MONO} -ar 44100 {options} -cutoff {hz} {name}"));
        assert_near(&cutoff(&folder, name), hz.into(), TOLERANCE);
    }
}

#[test]
fn opus_ends_where_its_audio_bandwidths_do() {
    // RFC 6716, section 2: narrowband, wideband, super-wideband and fullband.
    for hz in [4000, 8000, 12_000, 20_000] {
        let folder = Folder::with(&music());
        convert(&folder, &format!("{MONO} -c:a libopus -b:a 96k -cutoff {hz} -f ogg"));
        convert(&folder, "-f wav");
        assert_near(&cutoff(&folder, "in.wav"), hz.into(), TOLERANCE);
    }
}

#[test]
fn a_shelf_survives_dither_and_upsampling() {
    let folder = Folder::with(&music());
    convert(&folder, "-ar 44100 -b:a 128k -cutoff 16000 -f mp3");
    for dither in ["shibata", "triangular"] {
        folder.encode(&format!("-af aresample=osf=s16:dither_method={dither} a.flac"));
        assert_near(&cutoff(&folder, "a.flac"), 16_000.0, TOLERANCE);
    }
    // The dither now ends in a second shelf, at the old Nyquist frequency.
    fs::rename(folder.path("a.flac"), folder.path("in.wav")).unwrap();
    folder.encode("-af aresample=96000:filter_size=512:osf=flt -c:a pcm_f32le high.wav");
    assert_near(&cutoff(&folder, "high.wav"), 16_000.0, TOLERANCE);
}

#[test]
fn the_cutoff_is_the_same_on_every_device_and_under_any_transform_flags() {
    let folder = Folder::with(&music());
    folder.encode(&format!("{MONO} -b:a 128k -cutoff 15000 a.m4a"));
    let expected = cutoff(&folder, "a.m4a").as_f64().unwrap();
    for device in DEVICES {
        let report = folder.analyze(&format!("a.m4a --device {device} --fft 16 --window rectangular"));
        assert_near(&report["bandwidth"]["cutoff_hz"], expected, 12.0);
    }
    assert!(folder.run("analyze a.m4a --device cpu", 0).out.contains("Shelf at 15."));
    assert!(folder.run("analyze in.wav --device cpu", 0).out.contains("No shelf found"));
}

#[test]
fn originals_tones_silence_and_scraps_have_no_shelf() {
    let comb = (1..=12).map(|k| tone(f64::from(k) * 997.0, 0.05, FRAMES));
    let comb = comb.reduce(|sum, tone| sum.iter().zip(tone).map(|(a, b)| a + b).collect()).unwrap();
    let signals = [
        ("music", music()),
        ("white", noise(FRAMES)),
        ("brown", dull_noise(20.0)),
        ("tone", tone(9973.0, 1.0, FRAMES)),
        ("comb", comb),
        ("silence", vec![0.0; FRAMES]),
        ("one window", noise(4096)),
        ("scrap", tone(5000.0, 1.0, 300)),
        ("two frames", vec![0.5, -0.5]),
    ];
    for (name, samples) in signals {
        assert_eq!(cutoff(&Folder::with(&samples), "in.wav"), Value::Null, "{name}");
    }
}

#[test]
fn a_gentle_roll_off_or_a_notch_is_no_shelf() {
    let folder = Folder::with(&music());
    let steep = |hz| vec![format!("lowpass={hz}"); 4].join(",");
    let notch = "firequalizer=gain='-60*between(f,8000,11000)'".to_owned();
    for filter in [steep(3000), steep(9000), steep(18_000), "lowpass=15000".to_owned(), notch] {
        for codec in ["pcm_s16le", "pcm_f32le"] {
            folder.encode(&format!("-af {filter} -c:a {codec} dull.wav"));
            assert_eq!(cutoff(&folder, "dull.wav"), Value::Null, "{filter}, {codec}");
        }
    }
}

#[test]
fn channels_that_cancel_have_a_shelf_only_alone() {
    let folder = Folder::with(&music());
    convert(&folder, &format!("{MONO} -b:a 128k -cutoff 15000 -f adts"));
    folder.encode("-af pan=stereo|c0=c0|c1=-1*c0 -c:a pcm_f32le opposed.wav");
    assert_eq!(cutoff(&folder, "opposed.wav"), Value::Null);
    assert_near(&cutoff(&folder, "opposed.wav --channel 2"), 15_000.0, TOLERANCE);
}
