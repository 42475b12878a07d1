//! The tables of the settings file that belong to measurements, which define their own choices.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use toml::Table;

use crate::invalid::Invalid;

/// Choices that are remembered in a table of their own.
pub(crate) trait Section: Default + PartialEq + Serialize + DeserializeOwned {
    /// The table's name.
    const KEY: &str;
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Sections(Table);

/// Refuses sections with an invalid value, and otherwise gives the known ones, complete.
pub(super) type CheckSections = fn(&Sections) -> Result<Sections, Invalid>;

impl Sections {
    pub(crate) fn get<S: Section>(&self) -> S {
        self.parse().unwrap_or_default()
    }

    pub(crate) fn set<S: Section>(&mut self, section: &S) {
        if let Ok(table) = Table::try_from(section) {
            self.0.insert(S::KEY.to_owned(), table.into());
        }
    }

    /// Checks one section, and gives it to `target` with every key.
    pub(crate) fn copy<S: Section>(&self, target: &mut Self) -> Result<(), Invalid> {
        target.set(&self.parse::<S>()?);
        Ok(())
    }

    fn parse<S: Section>(&self) -> Result<S, Invalid> {
        let Some(table) = self.0.get(S::KEY) else { return Ok(S::default()) };
        table.clone().try_into().map_err(|error: toml::de::Error| Invalid(error.to_string()))
    }
}
