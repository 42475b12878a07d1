use super::*;

fn parse(text: impl AsRef<[u8]>) -> Result<ResponseCurve, Invalid> {
    ResponseCurve::parse("mic.txt", text.as_ref())
}

#[track_caller]
fn points(text: impl AsRef<[u8]>) -> Vec<[f64; 3]> {
    let shown = String::from_utf8_lossy(text.as_ref()).into_owned();
    parse(text).unwrap_or_else(|error| panic!("{error}\n{shown}")).curve().points.clone()
}

#[test]
fn the_response_is_subtracted_along_log_frequency_and_holds_its_ends() {
    let response = parse("100 -2 170\n10000 6 -170").ok();
    let calibration = Calibration { spl_offset: Some(120.0), response };
    for (hz, db, degrees) in [
        (0.0, 2.0, -170.0),
        (100.0, 2.0, -170.0),
        (1e3, -2.0, -180.0),
        (1e4, -6.0, 170.0),
        (1e6, -6.0, 170.0),
    ] {
        assert!((10.0 * calibration.gain(Hz(hz)).log10() - db).abs() < 1e-12, "{hz}");
        assert!((calibration.phase(Hz(hz)) - degrees).abs() < 1e-12, "{hz}");
    }
    assert_eq!(calibration.shown(calibration.corrected(Db(-20.0), Hz(50.0))), Db(102.0));
    assert_eq!(calibration.shown(calibration.corrected(Db::SILENCE, Hz(50.0))), Db::SILENCE);
    let from_zero = parse("0 -9\n100 1").unwrap();
    assert_eq!([0.0, 50.0].map(|hz| from_zero.db_at(Hz(hz))), [-9.0, 1.0]);
}

#[test]
fn the_layouts_of_vendors_and_spreadsheets_read_alike() {
    let umik = "Sens Factor =-1.23dB, AGain =18dB, SERNO: 8100000";
    let quoted =
        format!("\"{umik}\"\r\n\"Auto-generated 90-degree file\r\n20.000\t-1.5\r\n1000.000\t0.25\r\n");
    let files: [(&[u8], _); _] = [
        (quoted.as_bytes(), Some(umik)),
        (b"*1000Hz\t-38.5\n\t\n20.00\t-1.5\n1000.00\t0.25\n", Some("1000Hz -38.5")),
        (b"* Freq(Hz) SPL(dB) Phase(degrees)\n20.000, -1.500, 0.0\n* note\n1000.000, 0.250, 0.0", None),
        (
            b"Sensitivity 12.5 mV/Pa\n23 \xb0C room air\n20 -1.5\n1000 .25\n\x1a",
            Some("Sensitivity 12.5 mV/Pa"),
        ),
        (b"2024-05-01\n90 degree response\n; 10 -3\n  20.   -1.5  # low\n1E3 +0.25", None),
        (b"Channel 1\n20 -1.5 checked by ear\n1000 0.25", None),
        (b"Hz,dB,Remarks\n20,-1.5,checked\n1000,0.25,", None),
        (b"sep=;\nFrequenz;Pegel;\n;;\n20;-1,5;\n1000;0,25;\n", None),
        (b";Hz;dB\n;20;-1,5\n;1000;0,25\n", None),
        (b"\"Hz\",\"dB\",\"\"\n\"20\",\"-1,5\",\"\"\n1000,\"0,25\",\n", None),
        (b"\"20,-1.5\"\n\"1000,0.25\"", None),
        (b"20 Hz -1.5 dB\r1000Hz 0.25dB", None),
        (b"Frequency (kHz),dB\n0.02,-1.5\n1,0.25", None),
        (b"Freq (kHz)\tdB re 1 kHz\n0.02\t-1.5\n1\t0.25", None),
        (b"* values in Hz (not kHz)\n20 -1.5\n1000 0.25", None),
        (b"* Minimum phase frequency response, dB\n20 -1.5\n1000 0.25", None),
        (b"1000 0.25\n20 -1.5\n20 -1.5", None),
        (b"frequency,raw,error,smoothed\n20,-1.5,0.5,2.0\n1000,0.25,0.1,2.0", None),
        (b"Frequency;Raw;Error\n20;-1,5;7\n1000;0,25;3", None),
        (b"20 -1.5 3 4 5\n1000 0.25 6 7 8", None),
    ];
    for (file, sensitivity) in files {
        assert_eq!(points(file), [[20.0, -1.5, 0.0], [1000.0, 0.25, 0.0]]);
        assert_eq!(parse(file).unwrap().curve().sensitivity.as_deref(), sensitivity);
    }
    assert_eq!(points("Hz,dB,Phase\n20,1,5\n100,0,0"), [[20.0, 1.0, 5.0], [100.0, 0.0, 0.0]]);
}

#[test]
fn a_bad_or_ambiguous_row_is_named_with_its_cause() {
    let faults = [
        ("* Title\r\n\r\n20 abc\r\n100 0", "line 3, “20 abc”: “abc” is not a number"),
        (
            "7001234\n20 1\n100 0",
            "line 1, “7001234”: a row has a frequency, a level and perhaps a phase; if this is a title",
        ),
        ("2O 1\n100 0\n200 0", "line 1, “2O 1”: “2O” is not"),
        ("20 1\rnan 0\r200 0", "line 2, “nan 0”: this is not a row"),
        ("20,1\n\"x\",0\n200,0", "line 2"),
        ("Hz,dB\nabout 20,-1.5\n100,-0.5\n200,0", "line 2, “about 20,-1.5”: the frequency is not a number"),
        ("n/a\t-1.5\t3\n100\t-0.5\t0\n200\t0\t0", "line 1"),
        ("20;1\n#DIV/0!;0\n200;0", "line 2, “#DIV/0!;0”: “#DIV/0!” is not"),
        ("２０ 1\n100 0\n200 0", "line 1"),
        ("20\tnot measured\n100\t0\n200\t0", "line 1"),
        ("Frequency,Phase,Level\n20,1.5,0\n200,0,0", "the phase before the level"),
        ("20 1\n100 NaN", "line 2, “100 NaN”: “NaN” is not"),
        ("20 1\n100\n200 0", "line 2, “100”: a row has"),
        ("20;1\n;0\n200;0", "line 2, “;0”: a row has"),
        ("20.0,1,0\n100,,0", "line 2, “100,,0”: a cell is empty"),
        ("20 1 0\n100 0", "line 2, “100 0”: this has 2 numbers and line 1 has 3"),
        ("20,1,5\n100,0,2", "line 1, “20,1,5”: these commas could"),
        ("20\t0.5\n1,000.0\t0.1", "line 2, “1,000.0 0.1”: “1,000.0” seems to have a thousands"),
        ("20;0,5\n1 000;0,1", "thousands separator"),
        ("20;0,5\n1.000;0,1", "thousands separators"),
        ("20 1\n500 0\n1,000 0\n2,000 0", "line 3, “1,000 0”: the frequency is out of order after line 2"),
        ("1,000 0\n20,000 1", "the highest frequency is 20;"),
        ("20 1\n20 3\n100 0", "line 2, “20 3”: line 1 has another level"),
        ("-20 1\n100 0", "line 1, “-20 1”: the frequency"),
        ("0 20 1\n1 1000 0", "line 2, “1 1000 0”: the level"),
        ("1000 0", "at least two"),
        ("", "not text with rows"),
    ];
    for (text, cause) in faults {
        let message = parse(text).unwrap_err().0;
        assert!(message.contains(cause), "{text:?}: {message}");
    }
    assert!(parse(vec![b' '; (2 << 20) + 1]).unwrap_err().0.contains("2 MiB"));
    assert!(parse("1 0\n".repeat(40_001)).unwrap_err().0.contains("40000 rows"));
}

fn pick<'a>(random: &mut fastrand::Rng, options: &[&'a str]) -> &'a str {
    random.choice(options).unwrap()
}

/// `table` in one of the ways that it may be written.
fn spelling(table: &[[f64; 3]], columns: usize, random: &mut fastrand::Rng) -> Vec<u8> {
    let separator = pick(random, &["\t", " ", "   ", ",", ", ", ";", " ; "]);
    let (quote, minus) = (pick(random, &["", "", "\""]), pick(random, &["-", "−"]));
    let mark = if separator.contains(',') && quote.is_empty() { "." } else { pick(random, &[".", ","]) };
    let (trailer, has_exponents) = (pick(random, &["", separator]), random.bool());
    let cell = |number: &f64| {
        let digits = if has_exponents { format!("{number:.9e}") } else { format!("{number:.3}") };
        format!("{quote}{}{quote}", digits.replace('.', mark).replace('-', minus))
    };
    let row = |row: &[f64; 3]| row[..columns].iter().map(cell).collect::<Vec<_>>().join(separator) + trailer;
    let mut lines: Vec<_> = table.iter().map(row).collect();
    if random.bool() {
        lines.reverse();
    }
    lines.insert(random.usize(..lines.len()), pick(random, &["", separator, "* 1 2", "\"Note\""]).to_owned());
    lines.insert(0, pick(random, &["", "Mikrofön 7", "*1000Hz\t-38.5", "Hz;dB", "# 20 kHz"]).to_owned());
    let text = lines.join(pick(random, &["\n", "\r\n", "\r"]));
    let marked = format!("\u{feff}{text}");
    match random.u8(..4) {
        0 => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        1 => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        2 => marked.into_bytes(),
        _ => text.into_bytes(),
    }
}

#[test]
fn any_spelling_of_a_table_reads_the_same_and_no_damage_gives_a_panic_or_nan() {
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..1000 {
        let (columns, mut hz) = (random.usize(2..=3), 100.0);
        let mut point = |_| {
            let mut eighths = |range: std::ops::Range<i32>| f64::from(random.i32(range)) / 8.0;
            hz += eighths(1..40_000);
            [hz, eighths(-200..200), if columns == 3 { eighths(-1440..1440) } else { 0.0 }]
        };
        let table = [0, 1, 2, 3].map(&mut point);
        let mut file = spelling(&table, columns, &mut random);
        assert_eq!(points(&file), table);
        for _ in 0..8 {
            let (at, byte) =
                (random.usize(..file.len()), random.choice(*b"0123456789.,;-e\" \t\n*").unwrap());
            file[at] = if random.bool() { byte } else { random.u8(..) };
            let calibration = Calibration { spl_offset: None, response: parse(&file).ok() };
            let hz = Hz(random.f64() * 20_000.0);
            assert!(calibration.gain(hz).is_normal() && calibration.phase(hz).is_finite());
        }
        assert!(parse(std::iter::repeat_with(|| random.u8(..)).take(64).collect::<Vec<_>>()).is_err());
    }
}

#[test]
fn an_offset_is_read_as_typed_and_lanes_share_only_an_equal_one() {
    for text in ["120.5", "120,5 dB", " 120.5dB SPL"] {
        assert_eq!(parse_spl_offset(text), Ok(120.5));
    }
    assert!(["", "nan", "inf", "301", "loud"].iter().all(|text| parse_spl_offset(text).is_err()));
    let shared = |offsets: [Option<f64>; 3]| {
        Calibration::shared(&offsets.map(|spl_offset| Calibration { spl_offset, response: None })).spl_offset
    };
    assert_eq!(shared([Some(120.0); 3]), Some(120.0));
    assert_eq!(shared([Some(120.0), None, Some(120.0)]), None);
}
