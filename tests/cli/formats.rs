//! Every format, from a file and from a pipe. ffmpeg encodes them, and is left off the path for built-in ones.

mod pipes;

use std::fs;

use assert_cmd::Command;
use serde_json::json;

use crate::rig::{Folder, Printed, RATE, assert_near, noise, rms_dbfs, tone};

impl Folder {
    /// Analyses where the only programs are those in this folder.
    #[track_caller]
    pub(crate) fn analyze_without_ffmpeg(&self, arguments: &str, status: i32) -> Printed {
        let mut command = self.command(&format!("analyze --json --measure levels --device cpu {arguments}"));
        command.env("PATH", self.path(""));
        Printed::by(command, status)
    }

    #[track_caller]
    pub(crate) fn analyze_piped(&self, arguments: &str, bytes: Vec<u8>, status: i32) -> Printed {
        let command = self.command(&format!("analyze --json --measure levels --device cpu - {arguments}"));
        Command::from_std(command).write_stdin(bytes).assert().code(status).get_output().clone().into()
    }

    /// Encodes `in.wav`, and returns the result's name, which is the last argument.
    pub(crate) fn encoded<'a>(&self, arguments: &'a str) -> &'a str {
        // The file calls its one channel the left one, which some encoders refuse or attenuate.
        let (name, options) =
            arguments.rsplit_once(' ').map_or((arguments, ""), |(options, name)| (name, options));
        self.encode(format!("{options} -af channelmap=0:mono {name}").trim_start());
        name
    }
}

/// Checks the length and the first channel's level, and that nothing was warned of.
#[track_caller]
fn assert_reads(printed: &Printed, samples: &[f32], tolerance: f64) {
    let report = printed.json();
    assert_eq!(
        (&report["frames"], printed.err.as_str()),
        (&json!(samples.len()), ""),
        "{}",
        report["source"]
    );
    let error = report["levels"][0]["rms_dbfs"].as_f64().unwrap() - rms_dbfs(samples);
    assert!(error.abs() <= tolerance, "{} is {error} dB off", report["source"]);
}

#[test]
fn every_built_in_format_has_its_true_length_and_level() {
    let samples = tone(1000.0, 0.5, 30_007);
    let folder = Folder::with(&samples);
    // Each tolerance, in dB, is what the encoder does to the tone.
    let formats = [
        ("-c:a pcm_u8 u8.wav", 0.1),
        ("-c:a pcm_s24le -write_bext 1 bwf.wav", 1e-5),
        ("-c:a pcm_s32le -rf64 always rf64.wav", 1e-6),
        ("-c:a pcm_f64le f64.wav", 1e-9),
        ("-c:a pcm_alaw alaw.wav", 0.1),
        ("-c:a pcm_mulaw mulaw.wav", 0.1),
        ("-c:a pcm_s24be a.aiff", 1e-5),
        ("-c:a alac a.caf", 1e-5),
        ("-f lavfi -i color=s=16x16:d=1 -c:v mpeg4 video.mp4", 0.2),
        ("a.m4a", 0.2),
        ("a.mp3", 0.5),
        ("a.ogg", 0.2),
        ("a.opus", 0.2),
        ("-c:a libopus -frame_duration 2.5 short.opus", 0.5),
        ("-c:a libopus opus.mp4", 0.2),
    ];
    for (format, tolerance) in formats {
        assert_reads(&folder.analyze_without_ffmpeg(folder.encoded(format), 0), &samples, tolerance);
    }
}

#[test]
fn formats_that_keep_their_padding_have_less_than_two_packets_of_it() {
    let folder = Folder::with(&tone(1000.0, 0.5, 48_000));
    let formats =
        ["-c:a adpcm_ms ms.wav", "-c:a adpcm_ima_wav ima.wav", "a.aac", "-c:a aac a.mka", "b.mka", "a.webm"];
    for format in formats {
        let printed = folder.analyze_without_ffmpeg(folder.encoded(format), 0);
        assert_eq!(printed.err, "", "{format}");
        assert_near(&printed.json()["frames"], 49_024.0, 1024.0);
        assert_near(&printed.json()["levels"][0]["rms_dbfs"], -6.02, 0.3);
    }
}

#[test]
fn aac_in_mp4_may_have_a_rate_that_its_track_header_can_not_hold() {
    let folder = Folder::with(&tone(1000.0, 0.5, 4800));
    let report = folder.analyze_without_ffmpeg(folder.encoded("-ar 96000 a.m4a"), 0).json();
    assert_eq!((&report["sample_rate"], &report["frames"]), (&json!(96_000), &json!(9600)));
}

#[test]
fn an_encoder_s_delay_is_removed() {
    let mut samples = vec![0.0; 24_000];
    samples[12_000] = 0.9;
    let folder = Folder::with(&samples);
    for format in ["a.m4a", "a.opus", "a.webm", "-c:a libopus opus.mp4"] {
        let name = folder.encoded(format);
        // Frames 11,998 to 12,002.
        let around = folder.analyze_without_ffmpeg(&format!("{name} --start 0.24996 --duration 0.1ms"), 0);
        let whole = folder.analyze_without_ffmpeg(name, 0);
        assert_eq!(around.json()["levels"][0]["peak_dbfs"], whole.json()["levels"][0]["peak_dbfs"], "{name}");
    }
}

/// A mono WAV file of integers at 8 kHz, whose RIFF length is wrong.
fn integer_wav(is_big_endian: bool, bits: u32, bytes: usize, samples: &[i32]) -> Vec<u8> {
    let number = |value: u32, width: usize| match is_big_endian {
        true => value.to_be_bytes()[4 - width..].to_vec(),
        false => value.to_le_bytes()[..width].to_vec(),
    };
    let fields = [(16, 4), (1, 2), (1, 2), (8000, 4), (8000 * bytes as u32, 4), (bytes as u32, 2), (bits, 2)];
    let mut file = if is_big_endian { b"RIFX\0\0\0\x10WAVEfmt " } else { b"RIFF\x10\0\0\0WAVEfmt " }.to_vec();
    file.extend(fields.iter().flat_map(|&(value, width)| number(value, width)));
    file.extend([b"data".to_vec(), number((samples.len() * bytes) as u32, 4)].concat());
    file.extend(samples.iter().flat_map(|&sample| number(sample as u32, bytes)));
    file
}

#[test]
fn wav_is_read_in_either_byte_order_and_at_any_depth() {
    let folder = Folder::new();
    // The last is how `arecord` stores 24 bits.
    for (is_big_endian, bits, bytes, half) in
        [(true, 16, 2, 1 << 14), (true, 24, 3, 1 << 22), (false, 20, 3, 1 << 22), (false, 24, 4, 1 << 22)]
    {
        folder.write("a.wav", integer_wav(is_big_endian, bits, bytes, &[half, -half, half / 2]));
        assert_reads(&folder.analyze_without_ffmpeg("a.wav", 0), &[0.5, -0.5, 0.25], 1e-9);
    }
    folder.write("a.wav", integer_wav(false, 24, 4, &[1 << 30]));
    folder.assert_refuses("analyze a.wav", 1, "top byte");
    folder.write("a.wav", integer_wav(true, 64, 4, &[0; 2]));
    folder.assert_refuses("analyze a.wav", 1, "RIFX");
}

#[test]
fn other_formats_go_through_ffmpeg_or_say_what_to_install() {
    let samples: Vec<_> = tone(1000.0, 1.0, 4800).iter().map(|x| (x * 32_767.0).round() / 32_768.0).collect();
    let folder = Folder::with(&samples);
    for (format, title) in [("a.au", "AU"), ("a.w64", "Wave64"), ("-sample_fmt s16p a.wv", "WavPack")] {
        // To ffmpeg, this name alone would be a protocol.
        fs::rename(folder.path(folder.encoded(format)), folder.path("pipe:0")).unwrap();
        let printed = folder.run("analyze --json --measure levels pipe:0", 0);
        assert_reads(&printed, &samples, 1e-9);
        assert_eq!(printed.json()["levels"][0]["clipped"], 100, "{title}");
        let err = folder.analyze_without_ffmpeg("pipe:0", 1).err;
        assert!(err.contains(&format!("to read {title}, install ffmpeg")), "{err}");
    }
    for (format, title) in
        [("a.wma", "WMA"), ("-ac 6 a.m4a", "AAC"), ("a.ts", "transport stream"), ("a.mp2", "MP2")]
    {
        let name = folder.encoded(format);
        assert_eq!(folder.analyze(name)["sample_rate"], RATE);
        assert!(folder.analyze_without_ffmpeg(name, 1).err.contains(title), "{name}");
    }
}

#[test]
fn ffmpeg_follows_no_playlist() {
    let folder = Folder::with(&noise(4800));
    folder.encoded("a.aac");
    folder.write("list.wav", "ffconcat version 1.0\nfile in.wav\n");
    folder.write("list.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\na.aac\n#EXT-X-ENDLIST\n");
    for name in ["list.wav", "list.m3u8"] {
        folder.assert_refuses(&format!("analyze {name}"), 1, "not an audio file");
    }
}

#[cfg(unix)]
#[test]
fn a_failure_or_complaint_of_ffmpeg_is_passed_on() {
    use std::os::unix::fs::PermissionsExt;

    let folder = Folder::with(&noise(4800));
    folder.write("a.au", ".snd, and no more");
    folder.assert_refuses("analyze a.au", 1, "looks like AU, but can't be read: ffmpeg failed");
    for status in [0, 1] {
        folder.write("ffmpeg", format!("#!/bin/sh\n/bin/cat in.wav; echo bad block >&2; exit {status}\n"));
        fs::set_permissions(folder.path("ffmpeg"), fs::Permissions::from_mode(0o755)).unwrap();
        assert!(folder.analyze_without_ffmpeg("a.au", status).err.contains("bad block"));
    }
}

#[test]
fn he_aac_is_not_taken_for_its_lower_half() {
    // Each packet is a silent channel, a fill element of four bytes of SBR data, and the end.
    let bits =
        format!("000 0000 10001100 0 00 0 000000 0 000 110 0100 1101{} 111", "0".repeat(28)).replace(' ', "");
    let packet = u128::from_str_radix(&format!("{bits:0<128}"), 2).unwrap().to_be_bytes();
    // ADTS for AAC-LC in mono at 24 kHz, with 16 bytes in all.
    let frame = [&[0xff, 0xf1, 0x58, 0x40, 0x02, 0x1f, 0xfc], &packet[..9]].concat();
    let folder = Folder::new();
    folder.write("he.aac", frame.repeat(20));
    assert!(folder.analyze_without_ffmpeg("he.aac", 1).err.contains("to read HE-AAC, install ffmpeg"));
    assert_eq!(folder.analyze("he.aac")["sample_rate"], 48_000);
}

#[test]
fn standard_input_takes_wav_flac_mp3_and_ogg() {
    let samples = tone(1000.0, 0.5, 100_000);
    let folder = Folder::with(&samples);
    for (format, tolerance) in
        [("a.wav", 1e-3), ("a.flac", 1e-3), ("a.mp3", 0.5), ("a.ogg", 0.2), ("a.opus", 0.2)]
    {
        assert_reads(&folder.analyze_piped("", folder.read(folder.encoded(format)), 0), &samples, tolerance);
    }
    // The lengths that ffmpeg, arecord and SoX write to a pipe, and one that runs out.
    for length in [u32::MAX, 1 << 31, 0x7fff_f000, 0, 1000] {
        let mut bytes = folder.read("in.wav");
        let at = bytes.len() - 4 * samples.len() - 4;
        bytes[at..at + 4].copy_from_slice(&length.to_le_bytes());
        bytes[4..8].copy_from_slice(&length.saturating_add(at as u32 - 4).to_le_bytes());
        assert_reads(&folder.analyze_piped("", bytes, 0), &samples, 1e-9);
    }
}

#[test]
fn a_pipe_that_can_not_be_read_gets_a_message_that_says_why() {
    let folder = Folder::with(&noise(4800));
    let au = folder.read(folder.encoded("a.au"));
    for (bytes, cause) in
        [(vec![], "is empty"), (vec![1; 9000], "needs --raw"), (au, "AU can't be read from a pipe")]
    {
        let err = folder.analyze_piped("", bytes, 1).err;
        assert!(err.contains("standard input") && err.contains(cause), "{err}");
    }
}

#[test]
fn headerless_audio_is_read_in_every_format_and_spelling() {
    let samples = tone(1000.0, 0.5, 4800);
    let folder = Folder::with(&samples);
    let formats = [
        ("u8", "U8", 0.1),
        ("s8", "S8", 0.1),
        ("s16le", "S16_LE", 1e-3),
        ("s16be", "S16_BE", 1e-3),
        ("s24le", "S24_3LE", 1e-5),
        ("s24be", "S24_3BE", 1e-5),
        ("s32le", "S32_LE", 1e-6),
        ("s32be", "S32BE", 1e-6),
        ("f32le", "FLOAT_LE", 1e-9),
        ("f32be", "float32be", 1e-9),
        ("f64le", "FLOAT64_LE", 1e-9),
        ("f64be", "FLOAT64_BE", 1e-9),
        ("alaw", "A_LAW", 0.1),
        ("mulaw", "MU_LAW", 0.1),
    ];
    folder.encode(&formats.map(|(name, ..)| format!("-f {name} {name}")).join(" "));
    for (name, spelling, tolerance) in formats {
        assert_reads(
            &folder.analyze_piped(&format!("--raw {name}:48000:1"), folder.read(name), 0),
            &samples,
            tolerance,
        );
        assert_reads(
            &folder.analyze_without_ffmpeg(&format!("--raw {spelling}:48k:1 {name}"), 0),
            &samples,
            tolerance,
        );
    }
    let wide = [1_i32 << 22, 1 << 22, -1 << 21, -1 << 21].map(i32::to_le_bytes).concat();
    assert_reads(&folder.analyze_piped("--raw S24_LE:8000:2", wide, 0), &[0.5, -0.25], 1e-9);
}

#[test]
fn a_wrong_raw_format_is_refused_or_warned_of() {
    let folder = Folder::with(&[0.5; 100]);
    let cases = [
        ("s16le", "FORMAT:RATE:CHANNELS"),
        ("s17:8000:1", "s16le"),
        ("u8:8000:65", "1 to 64"),
        ("u8:2000k:1", "1.536"),
    ];
    for (format, cause) in cases {
        folder.assert_refuses(&format!("analyze in.wav --raw {format}"), 2, cause);
    }
    let err = folder.analyze_without_ffmpeg("in.wav --raw u8:8000:7", 0).err;
    assert!(err.contains("leave out --raw") && err.contains("last frame is incomplete"), "{err}");
}

#[test]
fn the_format_line_names_a_lossy_codec() {
    let folder = Folder::with(&noise(4800));
    let codecs =
        [("a.mp3", "MP3"), ("a.m4a", "AAC"), ("a.opus", "Opus"), ("a.ogg", "Vorbis"), ("a.wma", "WMA")];
    for (name, codec) in codecs {
        let out = folder.run(&format!("analyze --measure levels {}", folder.encoded(name)), 0).out;
        assert!(out.contains(&format!("1 ch · {codec} ·")), "{out}");
    }
}
