//! What `analyze` prints for one source.

use std::io::{self, Write};

use serde::{Serialize, Serializer};

use super::measures::Finding;
use crate::backend::Compute;
use crate::cli::reader::Reader;
use crate::cli::request::Request;
use crate::cli::terminal;
use crate::dsp::Window;
use crate::settings::{Channel, Crossovers, Precision};
use crate::tape::{Format, Gap};
use crate::units::{Frame, Frames, SampleRate};

/// One source's results. Scripts rely on the names of these fields.
#[derive(Serialize)]
pub(super) struct Report {
    source: String,
    sample_rate: SampleRate,
    channels: usize,
    frames: Frames,
    device: Device,
    settings: Settings,
    gaps: Vec<Gap>,
    #[serde(flatten)]
    findings: Findings,
}

/// Findings that serialize as the fields of one object.
struct Findings(Vec<Finding>);

impl Serialize for Findings {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|finding| (finding.key(), finding)))
    }
}

#[derive(Serialize)]
struct Device {
    id: String,
    name: String,
}

/// The settings in force, under their flags' names.
#[derive(Serialize)]
struct Settings {
    fft: usize,
    overlap: f64,
    hop: Frames,
    window: Window,
    pad: usize,
    precision: Precision,
    channel: Channel,
    crossovers: Crossovers,
    start: f64,
    duration: f64,
}

impl Report {
    pub(super) fn new(reader: &Reader, request: &Request, compute: &Compute, findings: Vec<Finding>) -> Self {
        let (Format { rate, channels, .. }, span) = (reader.tape().format(), reader.span());
        let settings = &request.analysis;
        Self {
            source: reader.name().to_owned(),
            sample_rate: rate,
            channels,
            frames: span.length(),
            device: Device { id: compute.device().id.clone(), name: compute.device().name.clone() },
            settings: Settings {
                fft: settings.transform(rate).size,
                overlap: settings.overlap_percent(rate),
                hop: settings.grid(rate).hop,
                window: settings.window,
                pad: settings.pad,
                precision: settings.precision,
                channel: settings.channel,
                crossovers: settings.crossovers,
                start: rate.seconds_from_frames(span.start - Frame(0)),
                duration: rate.seconds_from_frames(span.length()),
            },
            gaps: reader.gaps(),
            findings: Findings(findings),
        }
    }

    pub(super) fn print(&self, format: Format, request: &Request) -> io::Result<()> {
        let (source, device) = (terminal::escaped(&self.source), terminal::escaped(&self.device.name));
        writeln!(io::stdout(), "{source}\n{format} · {:.3} s · {device}\n", self.settings.duration)?;
        self.findings.0.iter().try_for_each(|finding| finding.print(request))
    }
}
