//! The `octaves` key, and `export octaves`.

use crate::rig::{DEVICES, Folder, assert_near, tone};

#[test]
fn a_tone_reads_in_its_third_on_every_device_whatever_the_fft_size() {
    let folder = Folder::with(&tone(1000.0, 0.1, 48_000));
    for device in DEVICES {
        let report = folder.analyze(&format!("in.wav --measure octaves --fft 16 --device {device}"));
        let bands = report["octaves"].as_array().unwrap();
        assert_eq!((bands.len(), bands[17].as_object().unwrap().len()), (31, 4));
        for (key, expected) in [("hz", 1000.0), ("from_hz", 891.25), ("to_hz", 1122.02), ("dbfs", -20.0)] {
            assert_near(&bands[17][key], expected, 0.01);
        }
    }
    let table =
        folder.run("analyze in.wav --measure octaves --fraction 1/1 --weighting A --device cpu", 0).out;
    assert!(table.contains("1/1 octave, A-weighted") && table.contains("31.5 Hz"), "{table}");
    folder.assert_refuses("analyze in.wav --fraction 5", 2, "1, 3, 6, 12, 24 or 48");
}

#[test]
fn an_export_is_weighted_and_tells_silence_from_no_value() {
    let folder = Folder::new();
    // Played at a sixth of the rate, this is 2 kHz.
    folder.wav("in.wav", 8000, 1, &tone(12_000.0, 1.0, 8000));
    let printed = folder.run("export octaves in.wav -o - --fraction 1 --weighting a --device cpu", 0);
    assert!(printed.out.starts_with("hz,dbfs\n"));
    let rows = printed.csv_rows();
    assert_near(&rows[6][0].into(), 1995.26, 0.01);
    assert_near(&rows[6][1].into(), 1.2, 0.05);

    folder.wav("silence.wav", 8000, 1, &[0.0; 10]);
    let rows = folder.run("export octaves silence.wav -o - --fraction 1 --device cpu", 0).csv_rows();
    assert_eq!((rows.len(), rows[7][1], rows[8][1]), (10, Some(-300.0), None));
}

#[test]
fn a_microphones_response_is_undone_and_an_offset_adds_db_spl() {
    let folder = Folder::new();
    folder.wav("in.wav", 8000, 1, &tone(6000.0, 0.1, 8000));
    folder.write("mic.txt", "20 0\n500 2\n2000 2\n20000 0\n");
    let call = "in.wav --calibration mic.txt --spl-offset 120 --device cpu";
    let bands = &folder.analyze(&format!("{call} --measure octaves"))["octaves"];
    assert_near(&bands[17]["dbfs"], -22.0, 0.01);
    assert_near(&bands[17]["db_spl"], 98.0, 0.01);
    assert!(bands[24]["dbfs"].is_null() && bands[24]["db_spl"].is_null());
    let printed = folder.run(&format!("export octaves {call} -o -"), 0);
    assert!(printed.out.starts_with("hz,dbfs,db_spl\n"));
    assert_near(&printed.csv_rows()[17][2].into(), 98.0, 0.01);
}
