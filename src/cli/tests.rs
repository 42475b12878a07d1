//! What holds for any text at all as a flag's value.

use std::collections::BTreeMap;

use clap::{Arg, Command, CommandFactory};

use super::Arguments;
use crate::fuzz;
use crate::units::{Hz, SampleRate};

/// Each flag that takes a value, alone in a command of its own.
fn parsers() -> BTreeMap<String, Command> {
    let all = Arguments::command();
    let flags = all.get_subcommands().chain([&all]).flat_map(Command::get_arguments);
    let alone = |flag: &Arg| {
        let value = Arg::new("value").allow_hyphen_values(true).value_parser(flag.get_value_parser().clone());
        let name = format!("{} {:?}", flag.get_id(), flag.get_value_parser());
        (name, Command::new("flag").no_binary_name(true).arg(value))
    };
    flags.filter(|flag| flag.get_action().takes_values()).map(alone).collect()
}

#[test]
fn a_flag_s_value_is_refused_or_lies_within_the_limits() {
    let mut parsers = parsers();
    assert!(parsers.len() > 40);
    let originals =
        ["1920x1080", "87.5%", "-12.5ms", "1:30", "96k", "2", "440Hz", "-120,0", "s16le:8000:2", "all"];
    fuzz::check_text(&originals, 400, move |text| {
        for (name, parser) in &mut parsers {
            let Ok(found) = parser.try_get_matches_from_mut([text]) else { continue };
            let is_sound = if let Ok(Some(number)) = found.try_get_one::<f64>("value") {
                // The overlap is checked with the other analysis settings.
                number.is_finite() || name.starts_with("overlap")
            } else if let Ok(Some(Hz(hz))) = found.try_get_one("value") {
                hz.is_finite()
            } else if let Ok(Some(SampleRate(hz))) = found.try_get_one("value") {
                (1..=1_536_000).contains(hz)
            } else if let Ok(Some(size)) = found.try_get_one::<[usize; 2]>("value") {
                size.iter().all(|side| (1..=16_384).contains(side))
            } else {
                continue;
            };
            assert!(is_sound, "{name} takes {text:?}");
        }
    });
}

#[test]
fn the_flags_are_consistent() {
    Arguments::command().debug_assert();
}
