//! The calibrations that are remembered for inputs.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Channel;
use crate::calibration::{Calibration, check_spl_offset};
use crate::invalid::Invalid;

/// Calibrations by a source's id, and then by channel. The loudest, the mix and the side count as channels of their own.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Calibrations(BTreeMap<String, BTreeMap<String, Calibration>>);

impl Calibrations {
    pub(crate) fn get(&self, source: &str, channel: Channel) -> Calibration {
        self.0
            .get(source)
            .and_then(|channels| channels.get(&channel.to_string()))
            .cloned()
            .unwrap_or_default()
    }

    pub(super) fn has_any_for(&self, channel: Channel) -> bool {
        self.0.values().any(|channels| channels.contains_key(&channel.to_string()))
    }

    pub(crate) fn edit(&mut self, source: &str, channel: Channel, edit: impl FnOnce(&mut Calibration)) {
        let channels = self.0.entry(source.to_owned()).or_default();
        edit(channels.entry(channel.to_string()).or_default());
        channels.retain(|_, calibration| *calibration != Calibration::default());
        self.0.retain(|_, channels| !channels.is_empty());
    }

    pub(super) fn check(&self) -> Result<(), Invalid> {
        let mut offsets = self.0.values().flat_map(BTreeMap::values).filter_map(|one| one.spl_offset);
        offsets.try_for_each(|offset| check_spl_offset(offset).map(drop))
    }
}
