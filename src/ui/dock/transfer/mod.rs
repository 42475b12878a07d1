//! The Transfer tab: magnitude and coherence on the left, and phase or the impulse response on the right.

mod controls;
mod curves;
mod impulse;
mod plots;

use std::sync::Arc;

use egui::{Rect, Ui};

use self::curves::Curves;
use self::impulse::ImpulsePlot;
use self::plots::Plots;
use super::watch::Watch;
use super::{Tab, message_ui};
use crate::analysis::trace::Trace;
use crate::analysis::transfer::{NoDelay, NoResponse, Pair, Response, TransferGauge, TransferRecipe};
use crate::plot::ticks::typeset;
use crate::settings::calibration::Calibration;
use crate::ui::screen::Scene;

/// In metres a second, at 20 °C.
const SPEED_OF_SOUND: f64 = 343.2;
/// The magnitude's share of the width.
const LEFT_SHARE: f32 = 0.57;

type Reading = Arc<Result<Response, NoResponse>>;

#[derive(Default)]
pub(super) struct TransferTab {
    pub(super) watch: Watch<TransferGauge>,
    /// In seconds.
    held_delay: Option<f64>,
    shows_impulse: bool,
    present: Option<Present>,
    curves: Curves,
    plots: Plots,
    impulse: ImpulsePlot,
}

/// The latest reading, and its trace under a calibration.
struct Present {
    reading: Reading,
    calibration: Calibration,
    trace: Option<Arc<Trace>>,
}

impl Tab for TransferTab {
    fn controls_ui(&mut self, ui: &mut Ui, scene: &mut Scene<'_>) {
        controls::ui(ui, self, scene);
    }

    fn ui(&mut self, ui: &mut Ui, scene: &mut Scene<'_>) {
        let settings = scene.settings.transfer;
        let precision = scene.settings.analysis.precision;
        let pair = Pair { reference: settings.reference, measured: settings.channel, precision };
        if let Err(problem) = scene.take.map_or(Ok(()), |_| pair.check(scene.channel_count())) {
            self.present = None;
            return message_ui(ui, ui.max_rect(), &advice(&problem));
        }
        let seconds = if settings.endless { f64::INFINITY } else { settings.seconds.seconds() };
        let live_seconds = scene.dock_is_live().then_some(seconds);
        self.watch.want(
            scene,
            TransferRecipe { pair, live_seconds, held_delay: self.held_delay, is_direct: settings.direct },
        );
        let shown = &scene.snapshot.dock.transfer;
        let reading = self.watch.reading_ui(ui, scene, shown);
        self.follow(shown.reading.as_ref(), scene.calibration_of(pair.measured));
        let Some(rate) = scene.take.map(|take| take.tape.format().rate) else { return };

        let curves = self.curves.update(self.trace(), &scene.tools.traces, settings.smoothing);
        let (left, right) = ui.max_rect().split_left_right_at_fraction(LEFT_SHARE);
        let right = Rect::from_min_max(right.min + [14.0, 0.0].into(), right.max);
        let response = reading.and_then(|reading| reading.as_ref().ok());
        let axis = self.plots.magnitude_ui(ui, left, &curves, scene.display().axis(rate), rate);
        match self.shows_impulse {
            true => self.impulse.ui(ui, right, response.map(|response| &*response.impulse)),
            false => self.plots.phase_ui(ui, right, &curves, axis, rate),
        }
        if let Some(response) = response {
            plots::delay_ui(ui, right, &delay_label(response), response.delay.is_ok());
        } else if let Some(Err(problem)) = reading.filter(|_| curves.is_empty() && shown.progress.is_none()) {
            message_ui(ui, left.with_min_x(left.left() + 44.0), &advice(problem));
        }
    }
}

impl TransferTab {
    fn follow(&mut self, reading: Option<&Reading>, calibration: Calibration) {
        let is_current = |present: &Present| {
            reading.is_some_and(|reading| Arc::ptr_eq(reading, &present.reading))
                && present.calibration == calibration
        };
        if !self.present.as_ref().is_some_and(is_current) {
            self.present = reading.map(|reading| {
                let trace = reading.iter().next().map(|response| Arc::new(response.trace(&calibration)));
                Present { reading: Arc::clone(reading), calibration, trace }
            });
        }
    }

    fn trace(&self) -> Option<Arc<Trace>> {
        self.present.as_ref()?.trace.clone()
    }

    fn response(&self) -> Option<&Response> {
        self.present.as_ref()?.reading.iter().next()
    }
}

/// The problem as a sentence, with the next step.
fn advice(problem: &NoResponse) -> String {
    let step = match problem {
        NoResponse::Mono => "",
        NoResponse::Channels(_) => " Pick others under Channels.",
        NoResponse::TooShort => " It takes a fifth of a second beyond the delay.",
        NoResponse::SilentReference(_) => {
            " Start the generator with pink noise, and wire it to this channel."
        }
        NoResponse::SilentMeasured(_) => " Check the cable, the gain and the microphone's power.",
    };
    let mut sentence = format!("{problem}.{step}");
    sentence[..1].make_ascii_uppercase();
    sentence
}

fn delay_label(response: &Response) -> String {
    let seconds = match response.delay {
        Ok(seconds) => seconds,
        Err(NoDelay::Unrelated) => return "No delay: channels differ".to_owned(),
        Err(NoDelay::Tonal | NoDelay::Repeating) => return "No delay: use pink noise".to_owned(),
    };
    let remark = match response.is_inverted {
        None => " · held",
        Some(true) => " · inverted",
        Some(false) => "",
    };
    typeset(format!("Delay {:.2} ms · {:.2} m{remark}", 1000.0 * seconds, SPEED_OF_SOUND * seconds))
}
