//! The measurements that follow the end of the live take.

use std::sync::Arc;
use std::time::Duration;

use super::task::Task;
use crate::backend::Compute;
use crate::engine::request::{FrameRequest, LiveRequest};
use crate::engine::snapshot::{LiveReadings, Snapshot};
use crate::engine::takes::Takes;
use crate::measure::bands::meters::Meters;
use crate::measure::levels::health::HealthWatch;
use crate::measure::loudest::PerChannel;
use crate::measure::spectrum::LiveSpectrum;
use crate::settings::{AnalysisSettings, Channel};
use crate::tape::Tape;
use crate::units::Frame;

#[derive(Default)]
pub(super) struct LiveTask {
    request: LiveRequest,
    running: Option<Running>,
}

struct Running {
    tape: Arc<Tape>,
    /// What the meters and the spectra were started with.
    request: LiveRequest,
    meters: PerChannel<Meters>,
    spectra: Vec<(Channel, PerChannel<LiveSpectrum>)>,
    health: HealthWatch,
    end: Frame,
}

impl LiveTask {
    /// How far the take had got at the last step.
    pub(super) fn end(&self) -> Frame {
        self.running.as_ref().map_or(Frame(0), |running| running.end)
    }

    pub(super) fn reset_peak(&mut self) {
        if let Some(running) = &mut self.running {
            running.health.reset_peak(&running.tape);
        }
    }
}

impl Task for LiveTask {
    fn follow(&mut self, request: &FrameRequest) {
        self.request.clone_from(&request.live);
    }

    fn step(&mut self, takes: &Takes, compute: &Compute, _: Duration) -> bool {
        let tape = takes.live().map(|take| &take.tape);
        self.running.take_if(|running| tape.is_none_or(|tape| tape.id() != running.tape.id()));
        let Some(tape) = tape else { return false };
        let running = self.running.get_or_insert_with(|| Running {
            tape: Arc::clone(tape),
            request: self.request.clone(),
            meters: meters(tape, &self.request),
            spectra: spectra(tape, &self.request),
            health: HealthWatch::new(tape),
            end: Frame(0),
        });
        running.restart_for(&self.request);
        running.end = tape.span().end;
        running.health.advance(tape);
        for spectrum in running.spectra.iter_mut().flat_map(|(_, parts)| parts.iter_mut()) {
            spectrum.advance(tape, compute);
        }
        running.meters.iter_mut().fold(false, |has_more, meters| meters.advance(tape, compute) | has_more)
    }

    fn publish(&self, snapshot: &mut Snapshot) {
        let Some(Running { meters, spectra, health, end, .. }) = &self.running else { return };
        let spectra = spectra
            .iter()
            .filter_map(|(channel, live)| Some((*channel, live.greatest(LiveSpectrum::spectrum)?)));
        snapshot.live = LiveReadings {
            bands: meters.greatest(Meters::readings),
            spectra: spectra.collect(),
            health: health.health().clone(),
            end: *end,
        };
    }
}

impl Running {
    /// Starts afresh only what depends on something that has changed.
    fn restart_for(&mut self, new: &LiveRequest) {
        if self.request == *new {
            return;
        }
        let old = std::mem::replace(&mut self.request, new.clone());
        let (was, is) = (old.analysis, new.analysis);
        if (was.channel, was.crossovers, &old.response) != (is.channel, is.crossovers, &new.response) {
            self.meters = meters(&self.tape, new);
        }
        if old.lanes != new.lanes || (AnalysisSettings { crossovers: is.crossovers, ..was }) != is {
            self.spectra = spectra(&self.tape, new);
        }
    }
}

fn meters(tape: &Tape, LiveRequest { analysis, response, .. }: &LiveRequest) -> PerChannel<Meters> {
    PerChannel::new(analysis.channel, tape.format().channels, |channel| {
        Meters::new(tape, channel, analysis.crossovers).corrected(response.as_ref())
    })
}

fn spectra(tape: &Tape, request: &LiveRequest) -> Vec<(Channel, PerChannel<LiveSpectrum>)> {
    let of_part = |channel| LiveSpectrum::new(tape, &AnalysisSettings { channel, ..request.analysis });
    request.lanes.iter().map(|&lane| (lane, PerChannel::new(lane, tape.format().channels, of_part))).collect()
}
