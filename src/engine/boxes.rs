//! Measures the boxes that are on screen, and makes their small pictures. A long box takes a while, so other threads do it.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, TryRecvError};

use super::takes::Takes;
use crate::calibration::ResponseCurve;
use crate::measure::events::{BoxMeter, Measures, Region};
use crate::tape::{Tape, TapeId};
use crate::threads::{Wake, spawn};

/// The boxes that are done before any is shown.
const BATCH: usize = 16;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct BoxRequest {
    pub(crate) tape: TapeId,
    pub(crate) region: Region,
    pub(crate) response: Option<ResponseCurve>,
    pub(crate) wants_picture: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum BoxReading {
    Measures(Measures),
    /// Levels in dB, column after column.
    Picture(Arc<[f32]>),
}

impl BoxReading {
    /// A picture's columns and rows.
    pub(crate) const SIZE: [usize; 2] = [112, 64];
}

type Readings = Vec<(BoxRequest, BoxReading)>;

pub(super) struct Boxes {
    wake: Wake,
    missing: Vec<BoxRequest>,
    pub(super) known: Arc<Readings>,
    working: Option<Receiver<Readings>>,
}

impl Boxes {
    pub(super) fn new(wake: Wake) -> Self {
        Self { wake, missing: Vec::new(), known: Arc::default(), working: None }
    }

    pub(super) fn follow(&mut self, wanted: &[BoxRequest]) {
        Arc::make_mut(&mut self.known).retain(|(request, _)| wanted.contains(request));
        self.missing = wanted
            .iter()
            .filter(|&request| self.known.iter().all(|(known, _)| known != request))
            .cloned()
            .collect();
    }

    /// Returns whether there are new readings.
    pub(super) fn poll(&mut self, takes: &Takes) -> bool {
        let mut done = match self.working.as_ref().map(Receiver::try_recv) {
            Some(Err(TryRecvError::Empty)) => return false,
            done => done.and_then(Result::ok).unwrap_or_default(),
        };
        done.retain(|(request, _)| self.missing.extract_if(.., |missing| missing == request).count() > 0);
        let has_news = !done.is_empty();
        if has_news {
            Arc::make_mut(&mut self.known).append(&mut done);
        }
        let ready = self.missing.iter().filter_map(|request| {
            let tape = takes
                .tape(request.tape)
                .filter(|tape| tape.is_finished() || request.region.span.end <= tape.span().end)?;
            Some((request.clone(), Arc::clone(tape)))
        });
        let batch: Vec<_> = ready.take(BATCH).collect();
        self.working = (!batch.is_empty()).then(|| {
            let ((sender, receiver), wake) = (mpsc::channel(), Arc::clone(&self.wake));
            spawn("boxes", move || sender.send(read(batch)).map(|()| wake()).ok());
            receiver
        });
        has_news
    }
}

fn read(batch: Vec<(BoxRequest, Arc<Tape>)>) -> Readings {
    let of_run = |run: &[(BoxRequest, Arc<Tape>)]| {
        let meter = BoxMeter::new(run[0].0.response.clone());
        let reading = |BoxRequest { region, wants_picture, .. }: &BoxRequest, tape| match wants_picture {
            true => BoxReading::Picture(meter.thumbnail(tape, *region, BoxReading::SIZE).into()),
            false => BoxReading::Measures(meter.measure(tape, *region)),
        };
        Vec::from_iter(run.iter().map(|(request, tape)| (request.clone(), reading(request, tape))))
    };
    batch.chunk_by(|a, b| a.0.response == b.0.response).flat_map(of_run).collect()
}
