//! The parsers of stamps, names and typed times, and a clock that drifts.

use jiff::SignedDuration;
use jiff::civil::DateTime;

use super::*;
use crate::fuzz;
use crate::units::{Frame, SampleRate, Span};

const NAMES: [(&str, &str); 22] = [
    ("2024-06-01_09-30-05_PM_bat.wav", "2024-06-01T21:30:05"),
    ("20240601_123005_amp.wav", "2024-06-01T12:30:05"),
    ("20240601T213005.123Z_1.wav", "2024-06-01T21:30:05+00:00"),
    ("20240601_213005Zoo.wav", "2024-06-01T21:30:05"),
    ("20240601_213005.WAV", "2024-06-01T21:30:05"),
    ("24F319055FDF2902_20240601_213005T.WAV", "2024-06-01T21:30:05"),
    ("S4A01234_0+1_20240601$213005_000.wav", "2024-06-01T21:30:05"),
    ("PXL_20240601_213005123.m4a", "2024-06-01T21:30:05"),
    ("REC20240601213005.mp3", "2024-06-01T21:30:05"),
    ("20240601_213005-0001.wav", "2024-06-01T21:30:05"),
    ("Voice 001_240601_213005.m4a", "2024-06-01T21:30:05"),
    ("2024-06-01 21-30-05.mkv", "2024-06-01T21:30:05"),
    ("2024_06_01_21h30m05s.flac", "2024-06-01T21:30:05"),
    ("WhatsApp Audio 2024-06-01 at 21.30.05.ogg", "2024-06-01T21:30:05"),
    ("Recording 2024-06-01 at 9.30.05\u{202f}PM.m4a", "2024-06-01T21:30:05"),
    ("Jun 1, 2024 at 12.30 AM.m4a", "2024-06-01T00:30:00"),
    ("1 June 2024 21.30.wav", "2024-06-01T21:30:00"),
    ("25.12.2024 21.30.05.wav", "2024-12-25T21:30:05"),
    ("06-06-2024_21-30-05.wav", "2024-06-06T21:30:05"),
    ("20240601T213005Z.wav", "2024-06-01T21:30:05+00:00"),
    ("20240601T213005-0400.wav", "2024-06-01T21:30:05-04:00"),
    ("site_20240601_213005+0530.wav", "2024-06-01T21:30:05+05:30"),
];

#[test]
fn names_are_read_as_recorders_and_phones_write_them() {
    for (name, expected) in NAMES {
        assert_eq!(
            stamp_in_name(name).unwrap().map(|stamp| stamp.to_string()).as_deref(),
            Some(expected),
            "{name}"
        );
    }
    for name in
        ["ZOOM0001.WAV", "240601_0001.wav", "2024-06-01.wav", "20241301_210000.wav", "96000_24_123456789.wav"]
    {
        assert_eq!(stamp_in_name(name), Ok(None), "{name}");
    }
    assert_eq!(without_stamp("Hedge_20240601_213005"), "Hedge");
}

#[test]
fn a_date_that_can_be_read_in_two_ways_is_never_guessed() {
    for name in
        ["03-04-2024 21.30.05.wav", "03042024_213005.wav", "01-02-03 21.30.05.wav", "010203_213005.wav"]
    {
        assert!(stamp_in_name(name).is_err_and(|error| error.0.contains("ambiguous")), "{name}");
    }
    assert!("03/04/2024 21:30".parse::<GivenStart>().unwrap_err().0.contains("3 April 2024 or 4 March 2024"));
}

#[test]
fn any_time_that_the_library_writes_is_read_back() {
    for seed in fuzz::seeds("HERTZFALL_CASES", 200) {
        let mut random = fastrand::Rng::with_seed(seed);
        let time = DateTime::constant(1990, 1, 1, 0, 0, 0, 0)
            + SignedDuration::from_secs(random.i64(0..3_000_000_000));
        for form in [
            "a_%Y%m%d_%H%M%S.wav",
            "%Y-%m-%d %H.%M.%S",
            "%-d %b %Y %H-%M-%S x",
            "%B %-d, %Y at %-I.%M.%S %p.m4a",
        ] {
            let name = time.strftime(form).to_string();
            assert_eq!(stamp_in_name(&name).unwrap().map(|stamp| stamp.time), Some(time), "{name}");
        }
        let offset = jiff::tz::Offset::from_seconds(900 * random.i32(-48..56)).ok().filter(|_| random.bool());
        let stamp = Stamp { time, offset, resolution: 1.0, origin: TimeOrigin::Typed };
        assert_eq!(stamp.to_string().parse(), Ok(GivenStart(Some(stamp))));
    }
}

fn clock_from(start: &str, zone: &str) -> Clock {
    let timing = Timing { start: start.parse().ok(), zone: zone.parse().ok(), ..Timing::default() };
    timing.clock(SampleRate(10), None).unwrap()
}

#[test]
fn no_text_makes_a_parser_fail_or_gives_a_time_that_cannot_be_written() {
    let typed = [
        "  2022-08-15 21:34:14+0100",
        "2024-06-01T21:30:05.25-4:00",
        "UTC+5:30",
        "Europe/Berlin",
        "Tue 2:13:41.5 pm",
    ];
    let clock = clock_from("2024-06-01 21:00", "UTC");
    fuzz::check_text(&[&NAMES.map(|(name, _)| name)[..], &typed, &typed].concat(), 2000, move |text| {
        assert!(without_stamp(text).len() <= text.len());
        let given = text.parse::<GivenStart>().ok().and_then(|start| start.0);
        for stamp in stamp_in_name(text).ok().flatten().into_iter().chain(given) {
            let written = Timing::default().clock(SampleRate(1), Some(stamp)).unwrap().stamp(Frame(0));
            assert!(
                written.time.duration_since(stamp.time).abs().as_micros() <= 1
                    && written.offset == stamp.offset
            );
        }
        assert!(text.parse::<Zone>().ok().is_none_or(|zone| zone.to_string().parse() == Ok(zone)));
        assert!(
            frame_of_typed(text, &clock, Span::new(Frame(0), Frame(3_000_000)), 0.0)
                .ok()
                .is_none_or(f64::is_finite)
        );
    });
}

#[test]
fn the_clock_goes_back_an_hour_in_autumn_and_a_typed_time_is_the_nearest() {
    // Berlin's clocks went from 03:00 to 02:00 on Sunday 27 October 2024.
    let clock = clock_from("2024-10-26 22:00", "Europe/Berlin");
    let hours = |hours: f64| hours * 36_000.0;
    assert_eq!(clock.stamp(Frame(hours(4.5) as i64)).to_string(), "2024-10-27T02:30:00+02:00");
    assert_eq!(clock.stamp(Frame(hours(5.5) as i64)).to_string(), "2024-10-27T02:30:00+01:00");
    let typed = |text, near| {
        frame_of_typed(text, &clock, Span::new(Frame(0), Frame(hours(40.0) as i64)), hours(near))
    };
    for (text, near, expected) in [
        ("2:30", 0.0, 4.5),
        ("2.30", 6.0, 5.5),
        ("2am", 20.0, 29.0),
        ("sun 11:00:00.0 PM", 0.0, 26.0),
        ("28 Oct", 0.0, 27.0),
        ("2024-10-28 01:00", 0.0, 28.0),
        ("21:00", 0.0, 24.0),
    ] {
        assert_eq!(typed(text, near), Ok(hours(expected)), "{text}");
    }
    assert!(typed("Fri 2:30", 0.0).is_err() && typed("25:00", 0.0).is_err());
}

#[test]
fn a_time_after_the_clock_was_put_back_lies_ahead() {
    let mut clock = clock_from("2024-06-01 22:00", "UTC");
    for (frame, time) in [(18_000, "2024-06-01 22:30"), (19_000, "2024-06-01 21:40")] {
        clock.set(Frame(frame), &clock_from(time, "UTC").at(Frame(0)));
    }
    assert_eq!(clock.frame_at(clock_from("2024-06-01 21:41", "UTC").at(Frame(0)).timestamp()), 19_600.0);
}
