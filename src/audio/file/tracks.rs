//! A file's audio tracks, and the choice among them.

use crate::invalid::Invalid;

/// Empty for a source that has only one.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Tracks {
    /// Each one's title, language and codec, as far as they are known.
    pub(crate) names: Vec<String>,
    /// The index of the one that is read.
    pub(crate) chosen: usize,
}

impl Tracks {
    /// Takes the track with this number, from 1, in place of the default one.
    pub(super) fn choose(self, number: Option<usize>) -> Result<Self, Invalid> {
        match number {
            None => Ok(self),
            Some(number) if (1..=self.names.len().max(1)).contains(&number) => {
                Ok(Self { chosen: number - 1, ..self })
            }
            Some(number) if self.names.len() < 2 => {
                Err(Invalid(format!("there is no audio track {number}; the file has only one")))
            }
            Some(number) => Err(Invalid(format!(
                "there is no audio track {number}; the tracks are {}",
                self.listed(|_| true)
            ))),
        }
    }

    /// Names the tracks that aren't read, if there are any.
    pub(super) fn warning(&self) -> Option<String> {
        let [own, others] = [true, false].map(|is_own| self.listed(|index| (index == self.chosen) == is_own));
        (self.names.len() > 1)
            .then(|| format!("this is audio track {own}; --track, or Track in the window, reads {others}"))
    }

    fn listed(&self, is_wanted: impl Fn(usize) -> bool) -> String {
        let wanted = self.names.iter().enumerate().filter(|&(index, _)| is_wanted(index));
        wanted.map(|(index, name)| format!("{} ({name})", index + 1)).collect::<Vec<_>>().join(" or ")
    }
}

/// A track's name, from those of its details that say something.
pub(super) fn name<'a>(details: impl IntoIterator<Item = Option<&'a str>>) -> String {
    let known: Vec<_> =
        details.into_iter().flatten().filter(|detail| !["", "und"].contains(detail)).collect();
    if known.is_empty() { "unnamed".to_owned() } else { known.join(", ") }
}
