//! The inputs and outputs that a system has, and which one a choice means.

use crate::audio::AudioError;
use crate::settings::InputChoice;
use crate::tape::Format;
use crate::units::SampleRate;

/// An audio input.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct InputInfo {
    pub(crate) id: String,
    pub(crate) name: String,
    pub(crate) is_default: bool,
    /// Whether it carries what an output is playing.
    pub(crate) is_system_audio: bool,
    /// Its own format, which a busy device doesn't tell.
    pub(crate) format: Option<Format>,
    /// The rates to offer, ascending.
    pub(crate) rates: Vec<SampleRate>,
    /// The channel counts to offer, ascending.
    pub(crate) channel_counts: Vec<usize>,
}

/// An audio output.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct OutputInfo {
    pub(crate) id: String,
    pub(crate) name: String,
    pub(crate) is_default: bool,
    /// How many it has, where that can be told without opening it.
    pub(crate) channels: Option<usize>,
}

/// A system's inputs and outputs. System audio comes after the other inputs, the default output's first.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Catalog {
    pub(crate) inputs: Vec<InputInfo>,
    pub(crate) outputs: Vec<OutputInfo>,
}

impl Catalog {
    /// The input that `choice` means.
    pub(crate) fn choose(&self, choice: &InputChoice) -> Result<&InputInfo, AudioError> {
        let mut inputs = self.inputs.iter();
        match choice {
            InputChoice::Default => {
                inputs.find(|input| input.is_default).or(self.inputs.first()).ok_or(AudioError::NoInput)
            }
            InputChoice::System => inputs
                .find(|input| input.is_system_audio)
                .ok_or_else(|| missing(&self.inputs, "system audio is not available")),
            InputChoice::Demo => Err(missing(&self.inputs, "the demo is not a device")),
            InputChoice::Named(text) => named(&self.inputs, text),
        }
    }

    /// The output that `text` means: `default`, or a unique part of an id or name.
    pub(crate) fn choose_output(&self, text: &str) -> Result<&OutputInfo, AudioError> {
        if !text.trim().eq_ignore_ascii_case("default") {
            return named(&self.outputs, text.trim());
        }
        let default = self.outputs.iter().find(|output| output.is_default).or(self.outputs.first());
        default.ok_or_else(|| AudioError::Failed("there is no audio output".to_owned()))
    }
}

/// An input or an output.
trait Port {
    const KIND: &str;

    fn name_and_id(&self) -> [&str; 2];

    /// What a user may call it: its name, its id, and its id without the host, as `pactl` shows it.
    fn labels(&self) -> impl Iterator<Item = &str> {
        let [name, id] = self.name_and_id();
        [name, id].into_iter().chain(id.split_once(':').map(|(_, rest)| rest))
    }
}

impl Port for InputInfo {
    const KIND: &str = "input";

    fn name_and_id(&self) -> [&str; 2] {
        [&self.name, &self.id]
    }
}

impl Port for OutputInfo {
    const KIND: &str = "output";

    fn name_and_id(&self) -> [&str; 2] {
        [&self.name, &self.id]
    }
}

fn named<'a, P: Port>(ports: &'a [P], text: &str) -> Result<&'a P, AudioError> {
    let (kind, lower) = (P::KIND, text.to_lowercase());
    let from_strictest: [&dyn Fn(&str) -> bool; 3] =
        [&|label| label == text, &|label| label.to_lowercase() == lower, &|label| {
            label.to_lowercase().contains(&lower)
        }];
    for fits in from_strictest {
        let matches: Vec<_> = ports.iter().filter(|port| port.labels().any(fits)).collect();
        match matches[..] {
            [] => {}
            [port] => return Ok(port),
            _ => {
                let matches = listed(matches);
                return Err(AudioError::Failed(format!("\"{text}\" matches several {kind}s: {matches}")));
            }
        }
    }
    Err(missing(ports, &format!("no {kind} matches \"{text}\"")))
}

fn missing<P: Port>(ports: &[P], problem: &str) -> AudioError {
    AudioError::Failed(if ports.is_empty() {
        format!("{problem}; there is no audio {}", P::KIND)
    } else {
        format!("{problem}; the {}s are {}", P::KIND, listed(ports))
    })
}

fn listed<'a, P: Port + 'a>(ports: impl IntoIterator<Item = &'a P>) -> String {
    let labels = ports.into_iter().map(P::name_and_id).map(|[name, id]| format!("{name} [{id}]"));
    labels.collect::<Vec<_>>().join(", ")
}

/// The name of the input that carries what `output` is playing.
pub(super) fn system_audio_name(output: &str) -> String {
    format!("System audio ({output})")
}

/// An input's own rate and the usual ones that it supports, ascending.
pub(super) fn rates_to_offer(own: SampleRate, supports: impl Fn(SampleRate) -> bool) -> Vec<SampleRate> {
    const USUAL: [u32; 12] =
        [8_000, 16_000, 22_050, 32_000, 44_100, 48_000, 88_200, 96_000, 176_400, 192_000, 384_000, 768_000];
    ascending(USUAL.into_iter().map(SampleRate).filter(|&rate| supports(rate)).chain([own]))
}

/// The distinct values, in order.
pub(super) fn ascending<T: Ord>(values: impl IntoIterator<Item = T>) -> Vec<T> {
    std::collections::BTreeSet::from_iter(values).into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn catalog() -> Catalog {
        let input = |id: &str, name: &str| InputInfo {
            id: format!("pulseaudio:{id}"),
            name: name.to_owned(),
            is_system_audio: id.ends_with(".monitor"),
            ..InputInfo::default()
        };
        let inputs = vec![
            input("usb", "Mikrofön"),
            InputInfo { is_default: true, ..input("usb2", "Mikrofön 2") },
            input("out.monitor", "System audio (Speakers)"),
        ];
        Catalog { inputs, outputs: Vec::new() }
    }

    fn chosen(catalog: &Catalog, text: &str) -> Result<String, AudioError> {
        catalog.choose(&text.parse().unwrap()).map(|input| input.id.replace("pulseaudio:", ""))
    }

    #[test]
    fn a_unique_part_in_any_case_chooses_an_input_and_an_exact_match_wins() {
        for (text, id) in [
            ("SPEAK", "out.monitor"),
            ("MIKROFÖN", "usb"),
            ("usb", "usb"),
            ("pulseaudio:usb", "usb"),
            ("fön 2", "usb2"),
            ("default", "usb2"),
            ("system", "out.monitor"),
        ] {
            assert_eq!(chosen(&catalog(), text).unwrap(), id, "{text}");
        }
    }

    #[test]
    fn an_ambiguous_or_missing_name_is_refused_with_the_candidates() {
        assert_eq!(
            chosen(&catalog(), "mikro").unwrap_err().to_string(),
            "\"mikro\" matches several inputs: Mikrofön [pulseaudio:usb], Mikrofön 2 [pulseaudio:usb2]"
        );
        let missing = chosen(&catalog(), "harp").unwrap_err().to_string();
        assert!(missing.contains("\"harp\"") && missing.contains("System audio (Speakers)"), "{missing}");
    }

    #[test]
    fn the_default_falls_back_on_system_audio_and_then_on_nothing() {
        let only_monitor = Catalog { inputs: catalog().inputs.split_off(2), outputs: Vec::new() };
        assert_eq!(chosen(&only_monitor, "default").unwrap(), "out.monitor");
        assert_eq!(chosen(&Catalog::default(), "default"), Err(AudioError::NoInput));
    }
}
