//! Every format that isn't built in, decoded by an installed ffmpeg.

mod holes;
mod probe;

use std::collections::VecDeque;
use std::env;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Seek};
#[cfg(unix)]
use std::os::fd::OwnedFd as OwnedPipe;
#[cfg(windows)]
use std::os::windows::io::OwnedHandle as OwnedPipe;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use serde_json::Value;

use super::bytes::Bytes;
use super::container::Description;
use super::decoder::{Decoded, Decoder};
use super::refusal::{Refusal, failed};
use super::wav::Wav;
use super::{Location, Tracks, cut};
use crate::audio::AudioError;
use crate::tape::{Encoding, Format};
use crate::units::Frames;

/// The demuxers that ffmpeg may use. None of them opens a second file or an address, as a playlist would.
const DEMUXERS: &str = "ac3,amr,ape,asf,au,avi,dsf,dts,dtshd,eac3,flv,iff,ircam,loas,mlp,mpc,mpc8,mpeg,mpegts,\
                        mxf,nistsphere,oma,rm,shn,sox,tak,truehd,tta,voc,w64,wv,xwma";
/// More, for files whose format is known. By its name alone, ffmpeg would take any bytes for MP3.
const BUILT_IN_DEMUXERS: &str = "aac,aiff,caf,flac,matroska,mov,mp3,ogg,wav";
const MACOS_FOLDERS: [&str; 3] = ["/opt/homebrew/bin", "/usr/local/bin", "/opt/local/bin"];
#[cfg(windows)]
const CREATE_NO_WINDOW: u32 = 0x0800_0000;
const UNKNOWN: &str = "this is not an audio file in any known format";
const INSTALL: &str = "install ffmpeg (on Debian and Ubuntu, sudo apt install ffmpeg)";

pub(super) struct Ffmpeg {
    wav: Wav,
    process: Process,
    /// How the file stores its samples. Those from ffmpeg are floats.
    encoding: Encoding,
    has_layout: bool,
    tracks: Tracks,
    /// Lists the packets of a lossy codec, once there is audio to place the holes in.
    ffprobe: Option<Command>,
    holes: VecDeque<[Frames; 2]>,
    /// The frames passed on so far, and those that follow a hole and wait for the next call.
    position: Frames,
    waiting: Option<(Vec<f32>, Format)>,
    /// The warning for a file that was cut short.
    cut: Option<String>,
}

/// Decodes a regular file, whose format is called `name` if it is known.
pub(super) fn open(location: &Location, name: Option<&str>) -> Result<Ffmpeg, AudioError> {
    if location.is_stream() {
        return Err(failed(match name {
            Some(name) => format!("{name} can't be read from a pipe; name the file, or pipe WAV"),
            None => format!("{UNKNOWN}; headerless PCM needs --raw"),
        }));
    }
    let cut = cut::warning(&Bytes::open(location)?)?;
    let streams = probe::streams(reader("ffprobe", &[], location, name.is_some()));
    let tracks = probe::tracks(&streams);
    let tracks = if streams.is_empty() { tracks } else { tracks.choose(location.track)? };
    let stream = streams.get(tracks.chosen).unwrap_or(&Value::Null);
    probe::check_limits(stream)?;
    check_pcm(location, tracks.chosen, stream)?;
    // AC-3 carries a range compression for the listener's room, which is no part of the audio.
    let is_ac3 = stream["codec_name"].as_str().is_none_or(|codec| codec.ends_with("ac3"));
    let options: &[&str] = if is_ac3 { &["-drc_scale", "0"] } else { &[] };
    let ffmpeg = reader("ffmpeg", options, location, name.is_some());
    let (mut process, output) = Process::start(ffmpeg, tracks.chosen).map_err(|error| {
        failed(match (error.kind(), name) {
            (ErrorKind::NotFound, Some(name)) => format!("to read {name}, {INSTALL}"),
            (ErrorKind::NotFound, None) => format!("{UNKNOWN}; for rare formats, {INSTALL}"),
            _ => format!("ffmpeg can't be started: {error}"),
        })
    })?;
    match (Wav::open(Bytes::stream(output), location), name) {
        (Ok(wav), _) => {
            let (encoding, has_layout) = (probe::encoding(stream), probe::has_layout(stream));
            let ffprobe = matches!(encoding, Encoding::Lossy(_))
                .then(|| reader("ffprobe", &[], location, name.is_some()));
            let (holes, position, waiting) = (VecDeque::new(), Frames(0), None);
            Ok(Ffmpeg { wav, process, encoding, has_layout, tracks, ffprobe, holes, position, waiting, cut })
        }
        (Err(Refusal::Failed(limit @ AudioError::Unsupported(_))), _) => Err(limit),
        (Err(_), None) => Err(failed(UNKNOWN)),
        (Err(_), Some(name)) => {
            let cause =
                process.finish().err().map_or("it found no audio".to_owned(), |error| error.to_string());
            Err(failed(format!("the file looks like {name}, but can't be read: {cause}")))
        }
    }
}

/// The audio tracks of a regular file in a built-in format, if ffprobe can tell them.
pub(super) fn tracks(location: &Location) -> Option<Tracks> {
    let streams = (!location.is_stream()).then(|| probe::streams(reader("ffprobe", &[], location, true)))?;
    (!streams.is_empty()).then(|| probe::tracks(&streams))
}

/// Before version 6, ffmpeg takes all PCM in MP4 for 16 bits, and makes loud noise of any other.
fn check_pcm(location: &Location, track: usize, stream: &Value) -> Result<(), AudioError> {
    if !matches!(stream["codec_tag_string"].as_str(), Some("ipcm" | "fpcm")) {
        return Ok(());
    }
    match Description::of(&mut Bytes::open(location)?, track)?.pcm_codec() {
        Some(codec) if stream["codec_name"] != codec => Err(failed(format!(
            "this MP4 holds uncompressed audio ({codec}) that the installed ffmpeg misreads; it needs ffmpeg 6.1 or later"
        ))),
        _ => Ok(()),
    }
}

impl Decoder for Ffmpeg {
    fn tracks(&self) -> Tracks {
        self.tracks.clone()
    }

    fn length(&self) -> Option<Frames> {
        None
    }

    fn read(&mut self, samples: &mut Vec<f32>) -> Result<Decoded, AudioError> {
        if let Some((waiting, format)) = self.waiting.take() {
            *samples = waiting;
            return Ok(self.up_to_next_hole(samples, format));
        }
        let decoded = self.wav.read(samples)?;
        if decoded.is_end {
            let warn =
                |complaint| format!("audio may be missing, with no gap to show it; ffmpeg says: {complaint}");
            return Ok(Decoded::end(self.process.finish()?.map(warn).or(self.cut.take())));
        }
        let stored = |format: Format| Format {
            encoding: self.encoding,
            layout: format.layout.filter(|_| self.has_layout),
            ..format
        };
        Ok(match decoded.format {
            Some(format) => self.up_to_next_hole(samples, stored(format)),
            None => decoded,
        })
    }
}

impl Ffmpeg {
    /// Reports a hole that comes before `samples`, and keeps back those that follow the next one.
    fn up_to_next_hole(&mut self, samples: &mut Vec<f32>, format: Format) -> Decoded {
        if let Some(ffprobe) = self.ffprobe.take() {
            self.holes = holes::find(ffprobe, self.tracks.chosen, format.rate);
        }
        let lost = self
            .holes
            .pop_front_if(|[before, _]| *before <= self.position)
            .map_or(Frames(0), |[_, lost]| lost);
        let room = self
            .holes
            .front()
            .map(|[before, _]| Frames(before.0 - self.position.0).count() * format.channels);
        self.waiting =
            room.filter(|&room| room < samples.len()).map(|room| (samples.split_off(room), format));
        self.position = self.position + Frames::of(samples.len() / format.channels);
        Decoded { lost, format: Some(format), ..Decoded::default() }
    }
}

/// A call of ffmpeg or ffprobe that can read nothing but the file at `location`. `options` are for that file.
fn reader(program: &str, options: &[&str], location: &Location, is_known: bool) -> Command {
    let demuxers = if is_known { format!("{DEMUXERS},{BUILT_IN_DEMUXERS}") } else { DEMUXERS.to_owned() };
    let mut input = OsString::from("file:");
    // A name such as `/dev/stdin` would mean something else to another process.
    input.push(location.path.canonicalize().unwrap_or_else(|_| location.path.clone()));
    let mut command = Command::new(located(program));
    // A window without a console would get a new one for each call.
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NO_WINDOW);
    command
        .args(options)
        .args(["-v", "error", "-protocol_whitelist", "file", "-format_whitelist", &demuxers, "-i"])
        .arg(input);
    command.stdin(Stdio::null()).env("AV_LOG_FORCE_NOCOLOR", "1").env_remove("FFREPORT");
    command
}

/// Where `program` is. Started from Finder, a program's path has no folder of Homebrew's or MacPorts'.
fn located(program: &str) -> PathBuf {
    if !cfg!(target_os = "macos") {
        return program.into();
    }
    let path = env::var_os("PATH").unwrap_or_default();
    let folders = env::split_paths(&path).chain(MACOS_FOLDERS.map(PathBuf::from));
    folders.map(|folder| folder.join(program)).find(|file| file.is_file()).unwrap_or_else(|| program.into())
}

/// A running ffmpeg, which ends when this is dropped.
struct Process {
    child: Child,
    /// Its standard error. A pipe could fill, and stop it.
    log: File,
}

impl Process {
    /// Starts decoding, and returns the pipe that brings float WAV.
    fn start(mut ffmpeg: Command, track: usize) -> io::Result<(Self, File)> {
        let no_log = |error| io::Error::other(format!("the temporary folder can't be written ({error})"));
        let (log, (output, input)) = (tempfile::tempfile().map_err(no_log)?, io::pipe()?);
        ffmpeg.args([
            "-nostdin",
            "-map",
            &format!("0:a:{track}"),
            "-map_metadata",
            "-1",
            "-c:a",
            "pcm_f32le",
            "-f",
            "wav",
            "-",
        ]);
        let child = ffmpeg.stdout(input).stderr(log.try_clone()?).spawn()?;
        Ok((Self { child, log }, OwnedPipe::from(output).into()))
    }

    /// Waits for the end, and returns the first complaint. That is an error when ffmpeg gave up.
    fn finish(&mut self) -> Result<Option<String>, AudioError> {
        let status = self.child.wait().map_err(|error| failed(format!("ffmpeg was lost: {error}")))?;
        let first_line = self.log.rewind().ok().and_then(|()| BufReader::new(&self.log).lines().next()?.ok());
        // A line may start with the name and address of ffmpeg's part, in brackets.
        let complaint = first_line.map(|line| match line.split_once("] ") {
            Some((_, text)) if line.starts_with('[') => text.to_owned(),
            _ => line,
        });
        match status.success() {
            true => Ok(complaint),
            false => {
                Err(failed(format!("ffmpeg failed ({})", complaint.unwrap_or_else(|| status.to_string()))))
            }
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Neither fails unless the process is gone already.
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
