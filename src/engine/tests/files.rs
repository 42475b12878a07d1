//! Files that are opened twice, in one run and in two.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use super::rig::Rig;
use super::{finished_columns, key};
use crate::cache::DiskCache;
use crate::dsp::test_signals::{noise, sine, write_wav};
use crate::engine::{Command, FrameRequest, Stretch, WaveformRequest};
use crate::plot::TimeAxis;
use crate::spectrogram::{LayerKey, Level, TileRequest};

const LENGTH: usize = 1 << 19;

/// A run that has the file open, and wants `columns` of it and its waveform.
fn run_with(folder: &Path, columns: std::ops::Range<i64>) -> (Rig, LayerKey) {
    let mut rig = Rig::new(1);
    rig.engine.use_cache(DiskCache { folder: folder.join("cache"), prefix: "summary-", max_bytes: 1 << 30 });
    rig.engine.apply(Command::open(folder.join("a.wav")));
    let tape = Arc::clone(&rig.step_until(|snapshot| snapshot.takes.len() == 2).takes[1].tape);
    assert!(tape.is_in_place());
    let (key, stretch) =
        (key(&tape, 8), Stretch::View(TimeAxis::ending_at(LENGTH as f64, LENGTH as f64, 100)));
    let waveforms = vec![WaveformRequest { tape: tape.id(), stretch }];
    rig.want(FrameRequest { tiles: vec![TileRequest { key, columns }], waveforms, ..Default::default() });
    (rig, key)
}

/// The drafts that a run has of the file beyond the one column that it asks for.
fn remembered(folder: &Path) -> Vec<Arc<[Level]>> {
    let (mut rig, key) = run_with(folder, 0..1);
    let snapshot = rig.settle();
    let columns = snapshot.layers.iter().find(|layer| layer.key == key).unwrap().columns(1..2000);
    columns.inspect(|column| assert!(column.is_draft)).map(|column| Arc::clone(&column.levels)).collect()
}

/// The finished columns, once they and the waveform are in the cache in place of `spoilt`.
fn analysed(folder: &Path, entry_count: usize, spoilt: &[u8]) -> Vec<Arc<[Level]>> {
    let (mut rig, key) = run_with(folder, 0..2000);
    rig.step_until(|_| {
        let paths =
            fs::read_dir(folder.join("cache")).into_iter().flatten().flatten().map(|entry| entry.path());
        let entries = paths.filter(|path| path.file_name().unwrap().len() == "summary-".len() + 32);
        entries.filter(|path| fs::read(path).is_ok_and(|entry| entry != spoilt)).count() == entry_count
    });
    let snapshot = rig.settle();
    assert!(!snapshot.waveforms[0].waveform.is_draft);
    finished_columns(&snapshot, key)
}

#[test]
fn the_last_runs_picture_is_a_draft_and_a_stale_or_damaged_one_is_rebuilt() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    write_wav(&folder.join("a.wav"), &noise(LENGTH));
    let first = analysed(folder, 2, b"");
    assert_eq!(remembered(folder), first[1..]);

    fs::read_dir(folder.join("cache"))
        .unwrap()
        .for_each(|entry| fs::write(entry.unwrap().path(), [7; 99]).unwrap());
    assert_eq!(remembered(folder), []);
    assert_eq!(analysed(folder, 2, &[7; 99]), first);
    assert_eq!(remembered(folder), first[1..]);

    write_wav(&folder.join("a.wav"), &sine(1000.0, 0.5, LENGTH));
    assert_eq!(remembered(folder), []);
    assert_ne!(analysed(folder, 4, b""), first);
    run_with(folder, 0..0).0.engine.apply(Command::ClearSummaries);
    assert_eq!(remembered(folder), []);
}

#[test]
fn a_file_that_is_opened_again_keeps_its_take_unless_it_has_changed() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.wav");
    write_wav(&path, &noise(1000));
    let (mut rig, key) = run_with(folder.path(), 0..1);
    let opened = rig.settle().takes[1].opened;
    rig.engine.apply(Command::open(path.clone()));
    let takes = rig.step_until(|snapshot| snapshot.takes.iter().any(|take| take.opened > opened)).takes;
    assert_eq!((takes.len(), takes[1].tape.id()), (2, key.tape));
    write_wav(&path, &noise(2000));
    rig.engine.apply(Command::open(path));
    assert_eq!(rig.step_until(|snapshot| snapshot.takes.len() == 3).takes[2].tape.span().end.0, 2000);
}
