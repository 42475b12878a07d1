//! The pitch in tables and pictures.

use std::io::Cursor;

use crate::export::array;
use crate::rig::{DEVICES, Folder, assert_near, tone};

/// Half a second of 220 Hz, and as much silence.
fn note_then_rest() -> Folder {
    Folder::with(&[tone(220.0, 0.3, 24_000), vec![0.0; 24_000]].concat())
}

#[test]
fn a_table_names_notes_from_a4_and_leaves_rests_empty() {
    let folder = note_then_rest();
    for device in DEVICES {
        let call = format!("export pitch in.wav --force --device {device}");
        folder.run(&format!("{call} -o pitch.csv --a4 415Hz"), 0);
        let text = String::from_utf8(folder.read("pitch.csv")).unwrap();
        let lines: Vec<_> = text.lines().collect();
        assert_eq!((lines.len(), lines[0], lines[81]), (102, "seconds,hz,note,cents,confidence", "0.8,,,,"));
        let cells: Vec<_> = lines[26].split(',').collect();
        assert_eq!((cells[0], cells[2]), ("0.25", "A#3"));
        let cents = 1200.0 * (440.0_f64 / 415.0).log2() - 100.0;
        assert_near(&cells[3].parse::<f64>().unwrap().into(), cents, 0.1);

        folder.run(&format!("{call} -o pitch.npy"), 0);
        let (shape, values) = array::<f64>(&folder, "pitch.npy");
        assert_eq!((&shape[..], values[80 * 5 + 1]), (&[101, 5][..], f64::NEG_INFINITY));
        for (&found, expected) in values[25 * 5..].iter().zip([0.25, 220.0, 57.0, 0.0, 1.0]) {
            assert_near(&found.into(), expected, 0.05);
        }
    }
    folder.assert_refuses("export pitch in.wav -o - --a4 44", 2, "300 to 600");
}

#[test]
fn a_picture_has_the_line_at_the_pitch_for_as_long_as_it_lasts() {
    let folder = note_then_rest();
    let picture = "--bare --size 100x100 --palette gray --scale linear --freq 0,1000";
    folder.run(&format!("render in.wav -o pitch.png --pitch {picture}"), 0);
    let mut reader = png::Decoder::new(Cursor::new(folder.read("pitch.png"))).read_info().unwrap();
    let mut bytes = vec![0; 100 * 100 * 3];
    reader.next_frame(&mut bytes).unwrap();
    let cyan = bytes.chunks(3).enumerate().filter(|(_, pixel)| pixel[2].saturating_sub(pixel[0]) > 100);
    let cyan: Vec<_> = cyan.map(|(index, _)| (index % 100, index / 100)).collect();
    assert!(cyan.iter().all(|&(x, y)| x < 53 && (77..=78).contains(&y)), "{cyan:?}");
    assert!((5..48).all(|x| cyan.contains(&(x, 77))), "{cyan:?}");
}
