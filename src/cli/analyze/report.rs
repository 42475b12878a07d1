//! What `analyze` prints for one source.

use std::io::{self, Write};

use serde::{Serialize, Serializer};

use super::measures::Finding;
use crate::backend::Compute;
use crate::cli::reader::Reader;
use crate::cli::request::Request;
use crate::cli::terminal;
use crate::dsp::{Note, Weighting, Window};
use crate::settings::distortion::DistortionSettings;
use crate::settings::octaves::Fraction;
use crate::settings::{Channel, Crossovers, Precision};
use crate::tape::{Format, Gap};
use crate::units::{Frame, Frames, Hz, SampleRate};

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
    /// What has gone to standard error since the last source.
    warnings: Vec<String>,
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

/// The settings in force, under their flags' names. The last ones are left out where they change nothing.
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
    #[serde(skip_serializing_if = "Option::is_none")]
    fraction: Option<Fraction>,
    #[serde(skip_serializing_if = "Option::is_none")]
    weighting: Option<Weighting>,
    #[serde(skip_serializing_if = "Option::is_none")]
    a4: Option<Hz>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reference: Option<Channel>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    direct: bool,
    #[serde(flatten)]
    distortion: Option<DistortionSettings>,
    #[serde(skip_serializing_if = "Option::is_none")]
    calibration: Option<String>,
    #[serde(rename = "spl-offset", skip_serializing_if = "Option::is_none")]
    spl_offset: Option<f64>,
}

impl Report {
    pub(super) fn new(reader: &Reader, request: &Request, compute: &Compute, findings: Vec<Finding>) -> Self {
        let (Format { rate, channels, .. }, span) = (reader.tape().format(), reader.span());
        let settings = &request.analysis;
        let has_octaves = findings.iter().any(|finding| matches!(finding, Finding::Octaves(_)));
        let has_distortion = findings.iter().any(|finding| matches!(finding, Finding::Distortion(_)));
        let has_transfer = findings.iter().any(|finding| matches!(finding, Finding::Transfer(_)));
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
                channel: if has_transfer && findings.len() == 1 {
                    request.pair.measured
                } else {
                    settings.channel
                },
                reference: has_transfer.then_some(request.pair.reference),
                direct: request.is_direct,
                distortion: has_distortion.then_some(request.distortion),
                crossovers: settings.crossovers,
                start: rate.seconds_from_frames(span.start - Frame(0)),
                duration: rate.seconds_from_frames(span.length()),
                fraction: has_octaves.then_some(request.fraction),
                weighting: has_octaves.then_some(request.weighting),
                a4: (request.a4 != Note::A4).then_some(request.a4),
                calibration: request.calibration_file.as_ref().map(|path| path.display().to_string()),
                spl_offset: request.calibration.spl_offset,
            },
            gaps: reader.gaps(),
            warnings: terminal::take_warnings(),
            findings: Findings(findings),
        }
    }

    pub(super) fn print(&self, format: Format, request: &Request) -> io::Result<()> {
        let (source, device) = (terminal::escaped(&self.source), terminal::escaped(&self.device.name));
        writeln!(io::stdout(), "{source}\n{format} · {:.3} s · {device}\n", self.settings.duration)?;
        self.findings.0.iter().try_for_each(|finding| finding.print(request))
    }
}
