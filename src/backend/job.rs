//! One request to a backend, and its result.

use std::sync::Arc;

use crate::dsp::{Cells, Pool, RowMap, Windows};
use crate::settings::{Precision, Transform};
use crate::tape::Signal;
use crate::units::{Frames, Span};

/// The unit of a job's values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Unit {
    /// Power, where a full-scale sine on a bin has 1.
    Power,
    /// dBFS, never below −300.
    Decibels,
}

/// The ways that a job can run. Their speeds lie far apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Route {
    Cpu,
    /// On a device, which has to be sent samples.
    Streamed,
    /// On a device that has all the samples.
    Kept,
}

/// What a device's program is specialised for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Shape {
    pub(crate) length: usize,
    pub(crate) precision: Precision,
    pub(crate) product: Product,
}

/// What a job makes of each window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Product {
    Powers,
    Reassigned,
    CrossPowers,
}

/// A second signal, whose windows lie `lag` later than a job's own.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Partner<'a> {
    pub(crate) signal: Signal<'a>,
    pub(crate) lag: Frames,
}

impl Shape {
    pub(crate) const fn plain(length: usize, precision: Precision) -> Self {
        Self { length, precision, product: Product::Powers }
    }
}

/// Transform some windows of a signal, and reduce the result. The steps are, in order:
///
/// 1. Each window gives a power per bin: |X|² under [`crate::dsp::Window::coefficients`], and a
///    quarter of that at DC and Nyquist. With `cells`, it gives the reassigned power in each of its
///    cells instead, to which its neighbours on the same grid add. With a `partner`, whose bins are Y, it
///    gives four values for each bin: |X|², |Y|², and the real and imaginary parts of conj(X)·Y.
/// 2. Each `group` of consecutive windows is pooled into a column, bin by bin. The last may be short.
/// 3. `rows`, when given, reduces each column's bins.
/// 4. The powers are expressed in `unit`.
///
/// For the loudest channel, `Compute` runs the job on each channel and keeps the greatest of each value.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Job<'a> {
    pub(crate) transform: Transform,
    pub(crate) signal: Signal<'a>,
    pub(crate) windows: Windows,
    pub(crate) cells: Option<Cells>,
    pub(crate) partner: Option<Partner<'a>>,
    /// At least 1.
    pub(crate) group: usize,
    pub(crate) pool: Pool,
    pub(crate) rows: Option<&'a RowMap>,
    pub(crate) unit: Unit,
}

impl<'a> Job<'a> {
    /// The power of every bin of every window.
    pub(crate) fn new(transform: Transform, signal: Signal<'a>, windows: Windows) -> Self {
        Self {
            transform,
            signal,
            windows,
            cells: None,
            partner: None,
            group: 1,
            pool: Pool::Max,
            rows: None,
            unit: Unit::Power,
        }
    }

    pub(crate) fn pooled(self, group: usize, pool: Pool) -> Self {
        Self { group: group.max(1), pool, ..self }
    }

    pub(crate) fn reduced_to(self, rows: &'a RowMap) -> Self {
        Self { rows: Some(rows), cells: None, ..self }
    }

    pub(crate) fn reassigned_to(self, cells: Cells) -> Self {
        Self { rows: None, cells: Some(cells), ..self }
    }

    /// The mean auto and cross powers of each `group` of windows. They have no rows, and no other unit.
    pub(crate) fn crossed_with(self, partner: Partner<'a>, group: usize) -> Self {
        let plain = Self::new(self.transform, self.signal, self.windows);
        Self { partner: Some(partner), ..plain.pooled(group, Pool::Mean) }
    }

    pub(crate) fn in_decibels(self) -> Self {
        Self { unit: Unit::Decibels, ..self }
    }

    pub(crate) fn column_count(&self) -> usize {
        self.windows.count.div_ceil(self.group)
    }

    pub(crate) fn shape(&self) -> Shape {
        let Transform { length, precision, .. } = self.transform;
        let product = match (self.cells, self.partner) {
            (Some(_), _) => Product::Reassigned,
            (_, Some(_)) => Product::CrossPowers,
            (None, None) => Product::Powers,
        };
        Shape { length, precision, product }
    }

    /// How many more windows are transformed on each side of the job's own.
    pub(crate) fn reach(&self) -> usize {
        self.cells.map_or(0, |_| Cells::reach(self.transform.size, self.windows.hop))
    }

    /// The frames from the first window that is transformed to the last.
    pub(crate) fn span(&self) -> Span {
        self.windows.widened(self.reach()).span(self.transform.size)
    }

    /// The part of [`Self::span`] that the signal has samples for.
    pub(crate) fn frames_read(&self) -> Span {
        self.span().intersect(self.signal.span()).intersect(self.signal.stored())
    }

    /// The number of values in a column.
    pub(crate) fn height(&self) -> usize {
        self.rows.map_or(self.pooled_height(), |map| map.rows().len())
    }

    /// The number of powers that each window gives.
    pub(crate) fn pooled_height(&self) -> usize {
        let per_bin = if self.partner.is_some() { 4 } else { 1 };
        self.cells.map_or(per_bin * self.transform.bin_count(), |cells| cells.height)
    }
}

/// A job's result, one column after another, in the job's precision. Reuse one to avoid allocating.
#[derive(Clone, Debug, Default)]
pub(crate) struct Values {
    height: usize,
    // One of the two is empty.
    singles: Vec<f32>,
    doubles: Vec<f64>,
}

impl Values {
    /// Makes room for a single-precision job's result. The room holds stale values.
    pub(crate) fn room_for_singles(&mut self, job: &Job<'_>) -> &mut [f32] {
        self.height = job.height();
        self.doubles.clear();
        self.singles.resize(job.column_count() * self.height, 0.0);
        &mut self.singles
    }

    /// Makes room for a double-precision job's result. The room holds stale values.
    pub(crate) fn room_for_doubles(&mut self, job: &Job<'_>) -> &mut [f64] {
        self.height = job.height();
        self.singles.clear();
        self.doubles.resize(job.column_count() * self.height, 0.0);
        &mut self.doubles
    }

    /// Raises each value to that of `other`, which is the same job's on another signal.
    pub(super) fn raise_to(&mut self, other: &Self) {
        self.singles.iter_mut().zip(&other.singles).for_each(|(own, other)| *own = own.max(*other));
        self.doubles.iter_mut().zip(&other.doubles).for_each(|(own, other)| *own = own.max(*other));
    }

    pub(crate) fn column_count(&self) -> usize {
        (self.singles.len() + self.doubles.len()).checked_div(self.height).unwrap_or(0)
    }

    /// All the values of a single-precision job.
    pub(crate) fn singles(&self) -> &[f32] {
        &self.singles
    }

    /// The values of column `index`, from the lowest frequency up.
    pub(crate) fn column(&self, index: usize) -> impl Iterator<Item = f64> {
        let range = index * self.height..(index + 1) * self.height;
        let singles = self.singles.get(range.clone()).unwrap_or_default();
        let doubles = self.doubles.get(range).unwrap_or_default();
        singles.iter().map(|&value| f64::from(value)).chain(doubles.iter().copied())
    }

    /// Replaces the contents of `out` with column `index`.
    pub(crate) fn copy_column(&self, index: usize, out: &mut Vec<f64>) {
        let range = index * self.height..(index + 1) * self.height;
        out.clear();
        out.extend(self.singles.get(range.clone()).unwrap_or_default().iter().map(|&value| f64::from(value)));
        out.extend_from_slice(self.doubles.get(range).unwrap_or_default());
    }

    /// What `convert` makes of each value of column `index`, in single precision.
    pub(crate) fn convert_column<T>(&self, index: usize, convert: impl Fn(f32) -> T) -> Arc<[T]> {
        match self.singles.get(index * self.height..(index + 1) * self.height) {
            Some(singles) => singles.iter().map(|&value| convert(value)).collect(),
            None => self.column(index).map(|value| convert(value as f32)).collect(),
        }
    }

    pub(crate) fn columns(&self) -> impl Iterator<Item = impl Iterator<Item = f64>> {
        (0..self.column_count()).map(|index| self.column(index))
    }
}
