//! Searching, and going through the finds.

use super::*;
use crate::dsp::test_signals::noise;
use crate::ui::tools::Selection;
use crate::units::{Frame, Hz, Span};
use crate::workspace::Verdict;

/// Two seconds of noise for each of `amplitudes`, with a beep in the middle.
fn beeps(amplitudes: &[f64]) -> Vec<f32> {
    let mut samples: Vec<_> = noise(96_000 * amplitudes.len()).iter().map(|sample| 0.002 * sample).collect();
    for (part, &amplitude) in samples.chunks_mut(96_000).zip(amplitudes) {
        let beep = sine(3000.0, amplitude, 4800).into_iter().zip(sine(5.0, 1.0, 4800));
        part[48_000..].iter_mut().zip(beep).for_each(|(sample, (wave, envelope))| *sample += wave * envelope);
    }
    samples
}

fn stored(harness: &Harness<'_, Desk>, verdict: Verdict) -> Vec<(i64, String)> {
    let Desk { screen, snapshots, .. } = harness.state();
    let work = screen.workspace.work_on(snapshots[0].takes.last().unwrap().tape.id()).unwrap();
    let own = work.annotations.values().filter(|annotation| annotation.verdict == verdict);
    let mut own: Vec<_> =
        own.map(|annotation| (annotation.region.span.start.0 / 96_000, annotation.label.clone())).collect();
    own.sort();
    own
}

#[test]
fn finds_are_thresholded_judged_by_keyboard_and_left_alone_by_the_next_search() {
    let (folder, mut harness) = (tempfile::tempdir().unwrap(), desk(Rig::new(1), &[0.0]));
    show_file(&mut harness, &folder.path().join("night.wav"), 48_000, &beeps(&[0.1, 0.1, 0.003, 0.1, 0.1]));
    press(&mut harness, Key::Q);
    wait_for(&mut harness, "5 to review · 0 confirmed");
    type_into(&mut harness, "Threshold", "38");
    harness.get_by_label("4 to review · 0 confirmed");
    type_into(&mut harness, "Label of the finds", "Beep");
    press(&mut harness, Key::Period);
    // A slow frame holds both.
    harness.input_mut().events.extend([Key::Y, Key::Delete].map(|key| key_down(key, Default::default())));
    harness.run_steps(4);
    press(&mut harness, Key::Y);
    let beeps = |numbers: &[i64]| Vec::from_iter(numbers.iter().map(|&number| (number, "Beep".to_owned())));
    assert_eq!(
        [Verdict::Confirmed, Verdict::Rejected].map(|verdict| stored(&harness, verdict)),
        [beeps(&[0, 3]), beeps(&[1])]
    );
    click(&mut harness, "Undo");
    harness.get_by_label("2 to review · 1 confirmed");
    click(&mut harness, "Gallery");
    assert_eq!(harness.query_all_by_label_contains("Event Beep at").count(), 3);
    click(&mut harness, "Find events");
    wait_for(&mut harness, "3 to review · 1 confirmed");
    click(&mut harness, "Confirm all");
    assert_eq!(stored(&harness, Verdict::Confirmed).len(), 4);
    click(&mut harness, "Undo");
    assert_eq!(stored(&harness, Verdict::Confirmed), beeps(&[0]));
}

#[test]
fn a_live_search_tells_of_a_sound_that_comes_again_and_keeps_it_only_when_asked() {
    let mut harness = desk(Rig::new(1), &beeps(&[0.1, 0.0]));
    press(&mut harness, Key::Space);
    let tape = harness.state().snapshots[0].takes[0].tape.id();
    let span = Span::at(Frame(48_000), Frames(4800));
    harness.state_mut().screen.tools.selection =
        Some(Selection { tape, channel: Channel::Loudest, span, band: Some([Hz(2500.0), Hz(3500.0)]) });
    press(&mut harness, Key::I);
    wait_for(&mut harness, "Listening");
    harness.state_mut().rig.play(&beeps(&[0.03]));
    wait_for(&mut harness, "2 to review · 0 confirmed");
    harness.run_steps(3);
    assert!(
        harness.state().snapshots[0]
            .notices
            .iter()
            .any(|notice| notice.text.starts_with("“Sound 1” came again at"))
    );
    click(&mut harness, "Keep each as a clip");
    harness.state_mut().rig.play(&beeps(&[0.2]));
    wait_for(&mut harness, "2 to review · 1 confirmed");
    assert_eq!(stored(&harness, Verdict::Confirmed), [(3, "Sound 1".to_owned())]);
    // What is heard under the threshold isn't kept when that is lowered.
    type_into(&mut harness, "Threshold", "1");
    let count =
        |harness: &Harness<'_, Desk>| harness.state().screen.reviews.of(tape).unwrap().reading.found.len();
    let (before, deadline) =
        (count(&harness), std::time::Instant::now() + std::time::Duration::from_secs(60));
    harness.state_mut().rig.play(&beeps(&[0.05]));
    while count(&harness) == before {
        assert!(std::time::Instant::now() < deadline);
        harness.step();
    }
    type_into(&mut harness, "Threshold", "0.7");
    harness.get_by_label("3 to review · 1 confirmed");
    click(&mut harness, "Stop the search");
    assert!(harness.state().screen.request.searches.is_empty());
}

#[test]
fn a_table_that_is_dropped_with_its_audio_is_imported_once() {
    let (folder, mut harness) = (tempfile::tempdir().unwrap(), desk(Rig::new(1), &[0.0]));
    let [audio, table] = ["night.wav", "night.TXT"].map(|name| folder.path().join(name));
    crate::dsp::test_signals::write_wav(&audio, &beeps(&[0.1, 0.1]));
    std::fs::write(&table, "1,0\t1,1\tOwl\n3,0\t3,1\tFox\n60\t61\tLate\n").unwrap();
    for (paths, notice) in [
        (vec![table.clone(), audio.clone()], "Imported 2 of the table's 3 rows. Rows beyond the audio: 1."),
        (vec![table, audio], "Rows here already: 2."),
    ] {
        let Desk { screen, snapshots, .. } = harness.state_mut();
        screen.take_dropped(paths).into_iter().for_each(|action| screen.apply(action, &snapshots[0], None));
        wait_for(&mut harness, notice);
        assert_eq!(stored(&harness, Verdict::Confirmed), [(0, "Owl".to_owned()), (1, "Fox".to_owned())]);
    }
}
