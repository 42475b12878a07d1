//! Everything that the window remembers.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use super::generator::GeneratorSettings;
use super::{
    AnalysisSettings, Calibrations, Channel, DeviceChoice, DisplaySettings, HistorySettings, InputChoice,
    Look, PlaybackSettings, RecordingSettings, Sections, WindowSettings,
};
use crate::calibration::Calibration;
use crate::dsp::Note;
use crate::invalid::Invalid;
use crate::units::{Hz, SampleRate};

/// The input to capture, and its format where that isn't the input's own.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct InputSettings {
    pub(crate) choice: InputChoice,
    /// The input's name when it was picked, so that it can be named while it is away.
    pub(crate) name: Option<String>,
    pub(crate) rate: Option<SampleRate>,
    pub(crate) channels: Option<usize>,
}

impl InputSettings {
    fn check(&self) -> Result<(), Invalid> {
        let fits = self.rate.is_none_or(|rate| (SampleRate(1)..=SampleRate::MAX).contains(&rate))
            && self.channels.is_none_or(|count| (1..=Channel::MAX_COUNT).contains(&count));
        let refusal = || Invalid("an input has 1 to 64 channels, at 1 Hz to 1.536 MHz".to_owned());
        fits.then_some(()).ok_or_else(refusal)
    }
}

/// Everything that the window remembers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Settings {
    /// The tuning of note names. No preset changes it.
    pub(crate) a4: Hz,
    pub(crate) device: DeviceChoice,
    pub(crate) input: InputSettings,
    pub(crate) analysis: AnalysisSettings,
    pub(crate) display: DisplaySettings,
    pub(crate) window: WindowSettings,
    pub(crate) playback: PlaybackSettings,
    /// The user's own, by name.
    pub(crate) presets: BTreeMap<String, Look>,
    pub(crate) history: HistorySettings,
    pub(crate) recording: RecordingSettings,
    pub(crate) generator: GeneratorSettings,
    /// Those of the inputs.
    pub(crate) calibrations: Calibrations,
    /// What the command line gave for the source that the window was launched with.
    #[serde(skip)]
    pub(crate) given_calibration: Calibration,
    #[serde(flatten)]
    pub(crate) sections: Sections,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            a4: Note::A4,
            device: DeviceChoice::default(),
            input: InputSettings::default(),
            analysis: AnalysisSettings::default(),
            display: Look::default().display,
            window: WindowSettings::default(),
            playback: PlaybackSettings::default(),
            presets: BTreeMap::new(),
            history: HistorySettings::default(),
            recording: RecordingSettings::default(),
            generator: GeneratorSettings::default(),
            calibrations: Calibrations::default(),
            given_calibration: Calibration::default(),
            sections: Sections::default(),
        }
    }
}

impl Settings {
    pub(crate) fn look(&self) -> Look {
        Look { analysis: self.analysis, display: self.display }
    }

    pub(crate) fn set_look(&mut self, look: Look) {
        (self.analysis, self.display) = (look.analysis, look.display);
    }

    /// Takes over each value that differs between `before` and `after`.
    ///
    /// This is how a change made in the window is saved while a value from the command line is not.
    pub(crate) fn with_changes(&self, before: &Self, after: &Self) -> Self {
        let merged = || -> anyhow::Result<Self> {
            let mut table = Table::try_from(self)?;
            copy_changes(&mut table, &Table::try_from(before)?, Table::try_from(after)?);
            // A format belongs to its input, so the two are saved as one.
            let input = if before.input == after.input { &self.input } else { &after.input };
            Ok(Self { input: input.clone(), ..Self::from_table(table)? })
        };
        // Values that are only valid together, such as size and padding, are saved together.
        merged().unwrap_or_else(|_| after.clone())
    }

    pub(super) fn from_table(table: Table) -> anyhow::Result<Self> {
        let settings: Self = table.try_into()?;
        Note::check_tuning(settings.a4)?;
        settings.input.check()?;
        settings.analysis.check()?;
        settings.display.check()?;
        settings.presets.values().try_for_each(|look| look.analysis.check().and(look.display.check()))?;
        settings.history.check()?;
        settings.recording.check()?;
        settings.generator.check()?;
        settings.calibrations.check()?;
        Ok(settings)
    }
}

fn copy_changes(target: &mut Table, before: &Table, after: Table) {
    target.retain(|key, _| after.contains_key(key) || !before.contains_key(key));
    for (key, after) in after {
        match (target.get_mut(&key), before.get(&key), after) {
            (_, Some(before), after) if *before == after => {}
            (Some(Value::Table(target)), Some(Value::Table(before)), Value::Table(after)) => {
                copy_changes(target, before, after);
            }
            (_, _, after) => drop(target.insert(key, after)),
        }
    }
}
