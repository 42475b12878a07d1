//! `export pitch`.

use std::io;

use super::{Pitch, PitchTrack};
use crate::backend::Compute;
use crate::dsp::Note;
use crate::measure::offer::{Destination, Export, Exporter, Measure, MeasureError};
use crate::measure::request::{Request, Start};
use crate::measure::series::{self, SeriesRows, WindowRun};
use crate::settings::Precision;
use crate::table::{Columns, Table};
use crate::units::{Hz, Span};

/// The values to allow for each point, for the candidates that it is chosen from.
const VALUES_PER_POINT: usize = 256;

pub(in crate::measure) const MEASURE: Measure = Measure {
    export: Some(Export { endings: Export::TABLES, uses: &[], start: export }),
    ..Measure::named("pitch")
};

fn export(request: &Request, start: Start, destination: Destination) -> Result<Exporter, MeasureError> {
    let track = PitchTrack::new(start.format.rate, request.analysis.channel);
    let grid = track.grid(0.0);
    series::start(PitchRows { track, a4: request.a4 }, grid, start, destination)
}

struct PitchRows {
    track: PitchTrack,
    a4: Hz,
}

impl SeriesRows for PitchRows {
    fn columns(&self) -> Columns {
        Columns {
            headings: ["hz", "note", "cents", "confidence"].map(str::to_owned).into(),
            precision: Precision::F32,
            timed: true,
        }
    }

    fn height(&self) -> usize {
        VALUES_PER_POINT
    }

    /// A note is its name in CSV, and its MIDI number in NPY.
    fn write(&mut self, compute: &Compute, run: &WindowRun<'_>, table: &mut Table) -> io::Result<()> {
        self.track.measure(compute, run.tape, run.audio, run.windows, usize::MAX);
        for index in 0..run.windows.count {
            let (seconds, pitch) = (run.seconds(index), self.track.at(run.centre(index)));
            match pitch.and_then(|pitch| Some((pitch, Note::nearest(pitch.hz, self.a4)?))) {
                Some((Pitch { hz, confidence }, note)) => {
                    let cells =
                        (seconds, hz.0 as f32, note.to_string(), note.cents as f32, confidence as f32);
                    table.push_mixed(cells, seconds, [hz.0, note.number.into(), note.cents, confidence])?;
                }
                None => run.push(index, [None; 4].into_iter(), table)?,
            }
        }
        self.track.keep_only(self.track.grid(0.0), Span::default());
        Ok(())
    }
}
