//! The tiler and its cache.

use std::time::Duration;

use crate::backend::Compute;
use crate::dsp::test_signals::{noise, sine};
use crate::dsp::{Pool, Window};
use crate::settings::{Channel, DisplaySettings, Transform};
use crate::spectrogram::cache::Cache;
use crate::spectrogram::layer::{LayerKey, Rows, TileRequest};
use crate::spectrogram::tiler::Tiler;
use crate::tape::Tape;
use crate::units::{Frames, SampleRate};

const SLICE: Duration = Duration::from_millis(5);

fn key(tape: &Tape, group: usize) -> LayerKey {
    LayerKey {
        mode: Default::default(),
        part: None,
        tape: tape.id(),
        channel: Channel::Mix,
        transform: Transform::plain(1024, Window::Hann),
        hop: Frames(256),
        group,
        pool: Pool::Max,
        rows: Rows::Pixels { axis: DisplaySettings::default().axis(SampleRate(48_000)), height: 100 },
    }
}

#[test]
fn the_tile_cache_holds_its_budget_while_the_view_scrolls() {
    let tape = Tape::of(48_000, 1, &noise(1_000_000));
    let (key, mut tiler) = (key(&tape, 1), Tiler::with_cache(Cache::with_budget(200_000)));
    for first in (0..3500).step_by(250) {
        tiler.want(vec![TileRequest { key, columns: first..first + 300 }]);
        while tiler.step(&tape, &Compute::cpu(), SLICE) {}
        let layer = &tiler.layers()[0];
        assert_eq!(layer.columns(first..first + 300).count(), 300);
        assert!(layer.columns(0..4000).map(|column| 2 * column.levels.len()).sum::<usize>() <= 200_000);
    }
}

#[test]
fn a_column_too_long_for_one_slice_holds_all_its_windows() {
    let tape = Tape::of(48_000, 1, &sine(1500.0, 0.1, 70_000));
    for pool in [Pool::Max, Pool::Mean] {
        let key = LayerKey { hop: Frames(1), pool, ..key(&tape, 1 << 15) };
        let mut tiler = Tiler::default();
        tiler.want(vec![TileRequest { key, columns: 1..2 }]);
        while tiler.step(&tape, &Compute::cpu(), SLICE) {}
        let column = tiler.layers()[0].column(1).cloned().unwrap();
        // The tone's row holds two bins, and Hann's window puts a quarter of its power in the second.
        let expected = if pool == Pool::Max { -20.0 } else { -20.0 + 10.0 * 0.625_f64.log10() };
        assert!(!column.is_draft && (column.levels.iter().max().unwrap().db().0 - expected).abs() < 0.01);
    }
}
