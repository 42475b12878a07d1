//! Lays layers on to pixels. The screen and picture files are both painted here.

use std::cell::{OnceCell, RefCell};

use super::blend::{Blend, Part};
use super::sheets::{Sheets, Source};
use super::{ColourMap, Layer, LayerKey, Level, Rows};
use crate::calibration::ResponseCurve;
use crate::plot::{Rgba, TimeAxis};
use crate::settings::Tilt;
use crate::tape::{Gap, GapCause};
use crate::units::Span;

const SAMPLED_COLUMNS: usize = 160;
const HALO_DB: f64 = 6.0;
/// Where there is no audio, or none analysed yet.
const BLANK: Rgba = [0, 0, 0, 0];
/// The stripes and the ground of lost audio. No palette has either.
const MISSING: [Rgba; 2] = [[104, 112, 130, 255], [38, 42, 52, 255]];
/// The dots and the ground of time that wasn't recorded.
const UNRECORDED: [Rgba; 2] = [[72, 79, 94, 255], [24, 28, 36, 255]];

/// How one pixel column is made. While this stays the same, so do its pixels.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Recipe {
    /// One for each of the picture's parts, or none at all.
    sources: Vec<Option<Source>>,
    lost: Lost,
    /// Whether neither more audio nor more analysis can change the pixel.
    is_final: bool,
}

/// How much of a pixel's audio lies in a gap.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Lost {
    #[default]
    None,
    Some,
    All,
    /// All of it, where there was nothing to lose.
    Unrecorded,
}

impl Recipe {
    /// Whether the pixel shows something that will be replaced.
    pub(crate) fn is_draft(&self) -> bool {
        self.sources.iter().flatten().any(|source| source.is_draft)
    }
}

/// One view of a take.
pub(crate) struct Picture<'a> {
    key: LayerKey,
    time: TimeAxis,
    audio: Span,
    gaps: &'a [Gap],
    /// From the lowest frequency up.
    parts: Vec<Sheets<'a>>,
    blend: OnceCell<Blend>,
    scratch: RefCell<Vec<Level>>,
    /// What is added to each row before it is coloured, in steps of level. It may be empty.
    lifts: Vec<i16>,
    has_halo: bool,
}

impl<'a> Picture<'a> {
    /// A picture of `key`, from `layers`, which come with the most recently used first.
    pub(crate) fn new(
        key: LayerKey,
        time: TimeAxis,
        layers: &'a [Layer],
        audio: Span,
        gaps: &'a [Gap],
    ) -> Self {
        Self::of_parts(key, key.parts(time), time, layers, audio, gaps)
    }

    /// A picture whose parts' columns were chosen for some other time axis.
    pub(crate) fn of_parts(
        key: LayerKey,
        parts: Vec<Part>,
        time: TimeAxis,
        layers: &'a [Layer],
        audio: Span,
        gaps: &'a [Gap],
    ) -> Self {
        let parts = parts.into_iter().map(|part| Sheets::new(part, layers)).collect();
        Self {
            key,
            time,
            audio,
            gaps,
            parts,
            blend: OnceCell::new(),
            scratch: RefCell::default(),
            lifts: Vec::new(),
            has_halo: false,
        }
    }

    /// This picture with its colours tilted, and a microphone's response undone.
    pub(crate) fn lifted(mut self, tilt: Tilt, response: Option<&ResponseCurve>) -> Self {
        if let (Rows::Pixels { axis, height }, false) = (self.key.rows, tilt.is_flat() && response.is_none())
        {
            let db = |row: usize| {
                let hz = axis.hz_from_position((row as f64 + 0.5) / height as f64);
                tilt.db_at(hz) - response.map_or(0.0, |response| response.db_at(hz))
            };
            self.lifts =
                (0..height).map(|row| (db(row) * f64::from(Level::steps_from_db(1.0))) as i16).collect();
        }
        self
    }

    /// This picture with each row's level shown as its height over that of `floor`, which is stretched to fit.
    pub(super) fn over_floor(mut self, floor: &[Level]) -> Self {
        let (height, zero) = (self.key.rows.count(), i32::from(Level::from_db(0.0).0));
        let lift =
            |row: usize| (zero - i32::from(floor[row * floor.len() / height].0)).min(i16::MAX.into()) as i16;
        self.lifts = (0..height).map(lift).collect();
        self
    }

    /// This picture for the eye: a reassigned line, which is one row thin and looks dim, gets a halo.
    pub(crate) fn with_halo(self) -> Self {
        Self { has_halo: self.key.mode.is_sharp(), ..self }
    }

    /// Enough pixel columns to judge the picture by. They are fixed to the clock, so that scrolling changes few.
    pub(super) fn sampled_pixels(&self) -> impl Iterator<Item = i64> {
        let with_audio = |pixel: &i64| {
            let span = self.time.span_of(*pixel).intersect(self.audio);
            let gap = self.gaps.get(self.gaps.partition_point(|gap| gap.span().end <= span.start));
            !span.is_empty() && gap.is_none_or(|gap| !gap.span().covers(span))
        };
        let heard = Vec::from_iter(self.time.pixels().filter(with_audio));
        let stride = heard.len().div_ceil(SAMPLED_COLUMNS).max(1) as i64;
        heard.into_iter().filter(move |pixel| pixel % stride == 0)
    }

    /// Whether a recipe made earlier for `pixel`, with this key and zoom, is sure to hold still.
    pub(crate) fn still_holds(&self, pixel: i64, recipe: &Recipe) -> bool {
        recipe.is_final && self.time.edge(pixel + 1) > self.audio.start.0 as f64
    }

    pub(crate) fn recipe(&self, pixel: i64) -> Recipe {
        let span = self.time.span_of(pixel).intersect(self.audio);
        if span.is_empty() {
            return Recipe::default();
        }
        let from_first = &self.gaps[self.gaps.partition_point(|gap| gap.span().end <= span.start)..];
        let mut gaps = from_first.iter().take_while(|gap| gap.frame < span.end);
        let missing: i64 = gaps.clone().map(|gap| gap.span().intersect(span).length().0).sum();
        let lost = match (missing == span.length().0, gaps.any(|gap| gap.cause != GapCause::Unrecorded)) {
            (true, true) => return Recipe { lost: Lost::All, ..Recipe::default() },
            (true, false) => return Recipe { lost: Lost::Unrecorded, ..Recipe::default() },
            (false, true) => Lost::Some,
            (false, false) => Lost::None,
        };
        let frames = [pixel, pixel + 1].map(|edge| self.time.edge(edge));
        let sources: Vec<_> = self.parts.iter().map(|part| part.source(frames)).collect();
        let is_analysed = sources
            .iter()
            .all(|source| source.as_ref().is_some_and(|source| source.is_whole && !source.is_draft));
        Recipe { sources, lost, is_final: is_analysed && span.end < self.audio.end }
    }

    /// Replaces `out` with the pixel's levels, from the lowest frequency up, or empties it if it has none.
    pub(crate) fn levels(&self, recipe: &Recipe, out: &mut Vec<Level>) {
        out.clear();
        let sources = self
            .parts
            .iter()
            .zip(&recipe.sources)
            .filter_map(|(part, source)| Some((part, source.as_ref()?)));
        for (part, source) in sources {
            if self.parts.len() == 1 {
                return part.levels(source, out);
            }
            let own = &mut *self.scratch.borrow_mut();
            part.levels(source, own);
            self.blend.get_or_init(|| Blend::new(self.key)).add(out, part.first_row(), own);
        }
        if !out.is_empty() {
            out.resize(self.key.rows.count(), Level::default());
        }
    }

    /// Like [`Self::levels`], with the tilt and correction that the colours have. Silence stays silent.
    pub(super) fn shown_levels(&self, recipe: &Recipe, out: &mut Vec<Level>) {
        self.levels(recipe, out);
        for (level, &lift) in out.iter_mut().zip(&self.lifts) {
            level.0 = if level.0 > 0 { level.0.saturating_add_signed(lift) } else { 0 };
        }
    }

    /// Colours one pixel column, from the lowest frequency up. `scratch` saves allocating.
    pub(crate) fn paint(
        &self,
        pixel: i64,
        recipe: &Recipe,
        colours: &ColourMap,
        scratch: &mut Vec<Level>,
        out: &mut [Rgba],
    ) {
        self.shown_levels(recipe, scratch);
        if self.has_halo {
            add_halo(scratch);
        }
        if scratch.is_empty() {
            out.fill(if recipe.lost == Lost::None { BLANK } else { MISSING[1] });
        }
        out.iter_mut().zip(scratch.iter()).for_each(|(slot, &level)| *slot = colours.colour(level));
        // A pixel that is only partly lost keeps its levels between the stripes.
        let stripe = match recipe.lost {
            Lost::None => return,
            Lost::Some => 6,
            Lost::All => 2,
            Lost::Unrecorded => {
                let is_dot = |row: i64| pixel.rem_euclid(8) == 0 && row % 8 == 0;
                return (0..).zip(out).for_each(|(row, slot)| *slot = UNRECORDED[usize::from(!is_dot(row))]);
            }
        };
        for (row, slot) in (0..).zip(out) {
            if (row - pixel).rem_euclid(12) < stripe {
                *slot = MISSING[0];
            }
        }
    }
}

/// Raises each row to [`HALO_DB`] below its louder neighbour. No peak changes.
fn add_halo(levels: &mut [Level]) {
    let (drop, mut below) = (Level::steps_from_db(HALO_DB), Level::default());
    for row in 0..levels.len() {
        let above = levels.get(row + 1).copied().unwrap_or_default();
        let halo = Level(below.max(above).0.saturating_sub(drop));
        below = levels[row];
        levels[row] = below.max(halo);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dsp::{Pool, Window};
    use crate::settings::{Channel, DisplaySettings, LevelRange, Palette, Transform};
    use crate::spectrogram::Background;
    use crate::spectrogram::auto_range::AutoRange;
    use crate::spectrogram::layer::Column;
    use crate::tape::GapCause;
    use crate::units::{Frame, Frames, SampleRate};

    const AUDIO: Span = Span { start: Frame(0), end: Frame(1 << 40) };

    fn key(height: usize, time: TimeAxis) -> LayerKey {
        let rows = Rows::Pixels { axis: DisplaySettings::default().axis(SampleRate(48_000)), height };
        let transform = Transform::plain(4096, Window::Hann);
        LayerKey {
            tape: Default::default(),
            channel: Channel::Mix,
            transform,
            hop: Frames(1024),
            group: 1,
            pool: Pool::Max,
            rows,
            mode: Default::default(),
            part: None,
        }
        .fitted_to(time)
    }

    /// A quiet layer of 24 rows, but for row 5 of one column.
    fn layer_with_spot(time: TimeAxis, spot: i64) -> Layer {
        let mut layer = Layer { key: key(24, time), tiles: Default::default() };
        for index in layer.key.columns_for(time) {
            let levels = (0..24).map(|row| Level(if (index, row) == (spot, 5) { 999 } else { 1 })).collect();
            layer.insert(index, Column { levels, is_draft: false, serial: index as u64 });
        }
        layer
    }

    fn loudest(picture: &Picture<'_>) -> Option<Level> {
        let mut levels = Vec::new();
        let of_pixel = |pixel| {
            picture.levels(&picture.recipe(pixel), &mut levels);
            levels.iter().copied().max()
        };
        picture.time.pixels().filter_map(of_pixel).max()
    }

    #[test]
    fn no_column_falls_between_pixels_at_any_zoom() {
        for length in [700.0, 51_200.0, 123_456.0, 9e8] {
            let time = TimeAxis::ending_at(1e10, length, 100);
            let columns = key(24, time).columns_for(time);
            for spot in columns.start + 2..columns.end - 2 {
                let layers = [layer_with_spot(time, spot)];
                let picture = Picture::new(layers[0].key, time, &layers, AUDIO, &[]);
                assert_eq!(loudest(&picture), Some(Level(999)), "{length} frames, column {spot}");
            }
        }
    }

    #[test]
    fn a_stand_in_that_is_shrunk_keeps_its_peaks_and_counts_as_a_draft() {
        let (near, far) = (TimeAxis::ending_at(1e6, 1e5, 100), TimeAxis::ending_at(2e6, 2e6, 100));
        let layers = [layer_with_spot(near, 930)];
        let picture = Picture::new(key(7, far), far, &layers, AUDIO, &[]);
        assert_eq!(loudest(&picture), Some(Level(999)));
        assert!(picture.recipe(47).is_draft());
    }

    /// A picture whose 24 rows have these levels throughout.
    fn with_steady_picture(level_of_row: impl Fn(usize) -> f32, check: impl FnOnce(Picture<'_>)) {
        let time = TimeAxis::ending_at(1e6, 1e5, 100);
        let mut layer = Layer { key: key(24, time), tiles: Default::default() };
        for index in layer.key.columns_for(time) {
            let levels = (0..24).map(|row| Level::from_db(level_of_row(row))).collect();
            layer.insert(index, Column { levels, is_draft: false, serial: 1 });
        }
        check(Picture::new(layer.key, time, &[layer], AUDIO, &[]));
    }

    #[test]
    fn a_tilt_changes_the_colours_and_not_the_levels() {
        with_steady_picture(
            |_| -60.0,
            |picture| {
                let (picture, pixel) = (picture.lifted("3".parse().unwrap(), None), 950);
                let (recipe, mut levels, mut out) = (picture.recipe(pixel), Vec::new(), [BLANK; 24]);
                picture.paint(
                    pixel,
                    &recipe,
                    &ColourMap::new(Palette::Gray, LevelRange::default()),
                    &mut levels,
                    &mut out,
                );
                for (row, [gray, ..]) in out.into_iter().enumerate() {
                    let hz = 20.0 * 1200_f64.powf((row as f64 + 0.5) / 24.0);
                    let expected = (60.0 + 3.0 * (hz / 1000.0).log2()) / 120.0 * 255.0;
                    assert!((f64::from(gray) - expected).abs() < 0.7, "row {row}");
                }
                picture.levels(&recipe, &mut levels);
                assert_eq!(levels, [Level::from_db(-60.0); 24]);
            },
        );
    }

    #[test]
    fn the_automatic_range_runs_from_the_floor_up_and_leaves_steady_noise_dark() {
        for (levels, range) in [
            ([-300.0, -101.0, -101.0, -33.0], "-100,-30"),
            ([-91.0, -89.0, -88.0, -86.0], "-90,-40"),
            ([-300.0; 4], ""),
        ] {
            with_steady_picture(
                |row| levels[row % 4],
                |picture| assert_eq!(AutoRange::of([&picture]).range(false), range.parse().ok()),
            );
        }
    }

    #[test]
    fn over_its_background_a_steady_picture_is_at_0_db_and_keeps_its_levels() {
        with_steady_picture(
            |row| -40.0 - row as f32,
            |picture| {
                let background = Background::of(&picture);
                let (picture, mut levels) = (picture.over(background.as_ref()), Vec::new());
                picture.shown_levels(&picture.recipe(950), &mut levels);
                assert_eq!(levels, [Level::from_db(0.0); 24]);
                picture.levels(&picture.recipe(950), &mut levels);
                assert_eq!(levels[3], Level::from_db(-43.0));
            },
        );
    }

    #[test]
    fn a_halo_reaches_one_row_and_leaves_peaks_as_they_are() {
        let mut levels = [-90.0, -90.0, -20.0, -90.0, -90.0, -40.0, -42.0].map(Level::from_db);
        add_halo(&mut levels);
        assert_eq!(levels, [-90.0, -26.0, -20.0, -26.0, -46.0, -40.0, -42.0].map(Level::from_db));
    }

    #[test]
    fn a_gap_is_drawn_as_missing_at_every_zoom() {
        let gaps = [Gap { frame: Frame(5_000_000_000), lost_frames: Frames(3), cause: GapCause::Overrun }];
        let colours = ColourMap::new(Palette::Gray, LevelRange::default());
        for length in [50.0, 4e3, 1e6, 4e9] {
            let time = TimeAxis::ending_at(5e9 + length / 2.0, length, 100);
            let layers = [layer_with_spot(time, 0)];
            let picture = Picture::new(layers[0].key, time, &layers, AUDIO, &gaps);
            for pixel in time.pixels() {
                let mut out = [BLANK; 24];
                picture.paint(pixel, &picture.recipe(pixel), &colours, &mut Vec::new(), &mut out);
                let is_lost = !time.span_of(pixel).intersect(gaps[0].span()).is_empty();
                assert_eq!(out.contains(&MISSING[0]), is_lost, "{length} frames, pixel {pixel}");
            }
        }
    }
}
