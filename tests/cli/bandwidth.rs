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
fn channels_that_cancel_have_a_shelf_except_in_their_mix() {
    let folder = Folder::with(&music());
    convert(&folder, &format!("{MONO} -b:a 128k -cutoff 15000 -f adts"));
    folder.encode("-af pan=stereo|c0=c0|c1=-1*c0 -c:a pcm_f32le opposed.wav");
    assert_eq!(cutoff(&folder, "opposed.wav --channel mix"), Value::Null);
    assert_near(&cutoff(&folder, "opposed.wav"), 15_000.0, TOLERANCE);
}

fn evidence(folder: &Folder, name: &str) -> Value {
    folder.analyze(&format!("{name} --measure bandwidth --device cpu"))["bandwidth"].clone()
}

#[test]
fn glides_and_calls_over_hiss_have_no_shelf() {
    // Each goes between two frequencies, for so many frames, over and over.
    for (from, to, period, length) in
        [(7000.0, 9000.0, FRAMES, FRAMES), (200.0, 9000.0, FRAMES, FRAMES), (18e3, 9e3, 4000, 200)]
    {
        let glide = |(n, hiss): (usize, f32)| {
            let (time, way) = ((n % period) as f64 / f64::from(RATE), (n % period) as f64 / length as f64);
            let level = if way < 1.0 { 0.2 * (50.0 * way.min(1.0 - way)).min(1.0) } else { 0.0 };
            (level * (TAU * time * (from + (to - from) * way / 2.0)).sin()) as f32 + 0.002 * hiss
        };
        let folder = Folder::with(&noise(FRAMES).into_iter().enumerate().map(glide).collect::<Vec<_>>());
        assert_eq!(cutoff(&folder, "in.wav"), Value::Null, "{from} to {to} Hz");
    }
}

#[test]
fn a_resamplers_edge_is_named_as_that() {
    let folder = Folder::with(&music());
    assert_eq!(evidence(&folder, "in.wav")["resampler_edge_hz"], Value::Null);
    folder.encode("-af aresample=44100:filter_size=256:cutoff=0.95 -c:a pcm_s24le a.wav");
    let found = evidence(&folder, "a.wav");
    assert_eq!(found["cutoff_hz"], Value::Null);
    assert_near(&found["resampler_edge_hz"], 0.95 * 22_050.0, 200.0);
}

#[test]
fn treble_that_comes_and_goes_is_holes_and_a_steady_shelf_is_not() {
    let folder = Folder::with(&music());
    assert_eq!(evidence(&folder, "in.wav")["holes_from_hz"], Value::Null);
    folder.encode("-af firequalizer=gain='-60*gt(f,16000)':zero_phase=on -c:a pcm_s16le dull.wav");
    assert_eq!(evidence(&folder, "dull.wav")["holes_from_hz"], Value::Null);
    // A third of the time, the dull copy takes the original's place.
    let dull: Vec<i16> =
        hound::WavReader::open(folder.path("dull.wav")).unwrap().into_samples().flatten().collect();
    let choose = |(n, (full, dull)): (usize, (f32, i16))| {
        if n / 8192 % 3 == 0 { f32::from(dull) / 32_768.0 } else { full }
    };
    let found = evidence(
        &Folder::with(&music().into_iter().zip(dull).enumerate().map(choose).collect::<Vec<_>>()),
        "in.wav",
    );
    assert_near(&found["holes_from_hz"], 16_000.0, 800.0);
    assert_near(&found["holes_share"], 1.0 / 3.0, 0.08);
}

#[test]
fn padding_shows_in_the_bits_that_are_used() {
    let folder = Folder::with(&music());
    let bits = |name| ["bits_used", "bits_stored"].map(|key| evidence(&folder, name)[key].as_u64());
    assert_eq!(bits("in.wav"), [None, None]);
    folder.encode("-c:a pcm_s24le true.wav -af aformat=s16 -c:a pcm_s24le padded.wav");
    assert_eq!([bits("true.wav"), bits("padded.wav")], [[Some(24), Some(24)], [Some(16), Some(24)]]);
    assert!(folder.run("analyze padded.wav --measure bandwidth", 0).out.contains("16 of 24 bits in use"));
}
