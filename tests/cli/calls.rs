//! Calls that are wrong in themselves.

use crate::rig::Folder;

#[test]
fn a_wrong_call_names_its_cause_and_ends_with_status_2() {
    let folder = Folder::with(&[0.5; 100]);
    let cases = [
        ("analyze", "SOURCE"),
        ("analyze in.wav --fft 4097", "4096 and 4116"),
        ("analyze in.wav --fft 1048576 --pad 2", "1048576"),
        ("analyze in.wav --pad 17", "1 to 16"),
        ("analyze in.wav --overlap 100", "below 100"),
        ("analyze in.wav --overlap nan", "below 100"),
        ("analyze in.wav --overlap 50 --hop 4", "--hop"),
        ("analyze in.wav --hop 0", "at least 1"),
        ("analyze in.wav --window square", "blackman-harris"),
        ("analyze in.wav --crossovers 4k,250", "lower value"),
        ("analyze in.wav --channel 0", "from 1"),
        ("analyze in.wav --duration 0", "longer than 0"),
        ("analyze in.wav --measure mood", "levels"),
        ("analyze in.wav --rate 44100", "--rate"),
        ("analyze in.wav --input demo --duration 1", "--input"),
        ("analyze --input demo", "--duration"),
        ("analyze --input demo --duration 1 --rate 2MHz", "1.536 MHz"),
        ("analyze --input demo --duration 1 --channels 65", "64"),
        ("export bands in.wav", "--output"),
        ("export bands in.wav -o out.txt", "FILE.csv"),
        ("export bands in.wav -o - --density", "spectrogram"),
        ("export bands in.wav in.wav -o out.csv", "one source"),
    ];
    for (call, cause) in cases {
        folder.assert_refuses(call, 2, cause);
    }
    assert_eq!(folder.names(), ["in.wav"]);
}

#[test]
fn a_missing_compute_device_is_an_error() {
    Folder::with(&[0.5; 100]).assert_refuses("analyze in.wav --device abacus", 1, "abacus");
}

#[test]
fn a_flag_that_would_change_nothing_is_refused() {
    let folder = Folder::with(&[0.5; 100]);
    for flag in ["--weighting a", "--fraction 6", "--density", "--delay 1ms", "--reference 2"] {
        let name = flag.split(' ').next().unwrap();
        for call in ["analyze in.wav", "export bands in.wav -o -"] {
            folder.assert_refuses(&format!("{call} {flag}"), 2, &format!("{name} applies to"));
        }
    }
    folder.assert_refuses("analyze in.wav --harmonics 5", 2, "--harmonics applies to distortion");
    folder.assert_refuses("analyze in.wav --freq 20,1k", 2, "--freq applies to distortion");
}

#[test]
fn a_mistyped_or_misplaced_command_gets_the_list_of_commands() {
    for call in ["analyse a.wav", "--device cpu analyze a.wav"] {
        Folder::new().assert_refuses(call, 2, "The commands are devices, analyze,");
    }
}
