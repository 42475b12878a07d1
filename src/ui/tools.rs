//! What the user is working with at the moment. The workspace and the settings hold whatever lasts.

use crate::settings::{Channel, InputSettings, LevelRange};
use crate::tape::{Tape, TapeId};
use crate::units::{Hz, Span};
use crate::workspace::{AnnotationId, Region, TraceId};

/// A box on one channel of a take.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Selection {
    pub(super) tape: TapeId,
    pub(super) channel: Channel,
    pub(super) span: Span,
    pub(super) band: [Hz; 2],
}

impl Selection {
    /// A region with no band gets all that the take has.
    pub(super) fn of(region: Region, tape: &Tape) -> Self {
        Self {
            tape: tape.id(),
            channel: region.channel,
            span: region.span,
            band: region.band.unwrap_or([Hz(0.0), tape.format().rate.nyquist()]),
        }
    }

    pub(super) fn region(self) -> Region {
        Region { span: self.span, band: Some(self.band), channel: self.channel }
    }
}

/// How a selection is played.
#[derive(Clone, Default, PartialEq)]
pub(super) struct ListeningStyle {
    pub(super) is_looped: bool,
    pub(super) is_limited: bool,
    pub(super) is_slowed: bool,
    /// An output's id. `None` is the default output.
    pub(super) output: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Aids {
    /// Whether a plain drag selects, and doesn't pan.
    pub(super) drag_selects: bool,
    pub(super) shows_harmonics: bool,
    pub(super) shows_piano: bool,
    pub(super) shows_clock: bool,
    pub(super) shows_help: bool,
    pub(super) shows_settings: bool,
}

/// How stored traces are compared.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Comparison {
    /// Whether the tab's own measurement is left out, to compare stored traces alone.
    pub(super) hides_present: bool,
    /// The trace that is subtracted from all the others.
    pub(super) reference: Option<TraceId>,
}

/// Something that can't be taken back, which waits for the user's word.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Question {
    Quit,
    ChangeInput(InputSettings),
    ClearHistory,
    ClearWorkspace,
}

#[derive(Default)]
pub(super) struct Tools {
    pub(super) aids: Aids,
    /// The level range that suits what is in view, while the range is automatic.
    pub(super) fitted_range: Option<LevelRange>,
    pub(super) selection: Option<Selection>,
    /// The annotation that is being edited.
    pub(super) picked: Option<AnnotationId>,
    /// Whether its label field should take the keyboard.
    pub(super) wants_label: bool,
    pub(super) listening: ListeningStyle,
    pub(super) comparison: Comparison,
    /// The name of the dock's open tab.
    pub(super) tab: Option<String>,
    /// The id of the source that the window was launched with, to which the command line's flags apply.
    pub(super) launched_with: Option<String>,
    pub(super) question: Option<Question>,
}
