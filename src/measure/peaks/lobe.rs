//! How a window spreads a tone over the bins, and from that, where a tone lies between them.

use realfft::RealFftPlanner;

use crate::settings::Transform;

/// Measured in bins, a longer window has the same response as one of this size.
const MODEL_SIZE: usize = 256;
/// The entries of the table for each bin of an unpadded transform.
const STEPS: usize = 64;
/// A main lobe that has no null ends where its amplitude falls to this.
const FOOT: f64 = 1e-3;

/// A window's response. Every distance is in bins of the padded transform.
pub(crate) struct Lobe {
    /// From the centre outwards.
    amplitudes: Vec<f64>,
    /// The greatest amplitude from each entry outwards.
    envelope: Vec<f64>,
    steps_per_bin: f64,
    length: f64,
    /// The distance at which the lobe is steep, so that a bin there tells where the tone is.
    pub(super) arm: usize,
    /// The distance to the end of the main lobe.
    pub(super) reach: usize,
    /// The distance between bins whose noise differs.
    pub(super) stride: usize,
}

impl Lobe {
    pub(crate) fn new(transform: Transform) -> Self {
        let size = transform.size.min(MODEL_SIZE);
        let mut window = transform.window.coefficients(size);
        window.resize(size * STEPS, 0.0);
        let plan = RealFftPlanner::new().plan_fft_forward(window.len());
        let mut response = plan.make_output_vec();
        plan.process(&mut window, &mut response).expect("the buffers fit the plan");
        let amplitudes: Vec<f64> = response.iter().map(|value| value.norm() / 2.0).collect();
        let mut envelope = amplitudes.clone();
        (1..envelope.len())
            .rev()
            .for_each(|step| envelope[step - 1] = envelope[step - 1].max(envelope[step]));

        let padding = transform.length as f64 / transform.size as f64;
        let steps_per_bin = STEPS as f64 / padding;
        let half_power = amplitudes.iter().take_while(|amplitude| amplitude.powi(2) > 0.5).count();
        let falling = amplitudes.windows(2).skip(half_power).take_while(|pair| pair[0] > pair[1].max(FOOT));
        let bins = |steps: usize| ((steps as f64 / steps_per_bin).round() as usize).max(1);
        Self {
            arm: bins(half_power),
            reach: bins(half_power + falling.count()),
            stride: ((transform.window.noise_bandwidth(size) * padding) as usize).max(1),
            amplitudes,
            envelope,
            steps_per_bin,
            length: transform.length as f64,
        }
    }

    /// The position and the power of the tone that peaks at `bin`, over noise of power `floor`.
    ///
    /// `None` when `bin` is too near an end of the spectrum to tell.
    pub(crate) fn fit(&self, powers: &[f64], bin: usize, floor: f64) -> Option<(f64, f64)> {
        if bin <= self.arm || bin + self.arm + 1 >= powers.len() {
            return None;
        }
        let bins = [bin - self.arm, bin, bin + self.arm];
        let lean = |[below, centre, above]: [f64; 3]| (above - below) / (below + centre + above);
        let expected = |tone: f64| bins.map(|bin| self.images(bin, tone).map(|at| self.gain(at)).sum());
        let found = bins.map(|bin| (powers[bin] - floor).max(0.0));
        let [mut low, mut high] = [bins[0] as f64, bins[2] as f64];
        for _ in 0..24 {
            let middle = low.midpoint(high);
            if lean(expected(middle)) < lean(found) { low = middle } else { high = middle }
        }
        let tone = low.midpoint(high);
        Some((tone, found.iter().sum::<f64>() / expected(tone).iter().sum::<f64>()))
    }

    /// The most that a tone of power 1 at position `tone` can leak into `bin`.
    pub(super) fn leakage(&self, bin: usize, tone: f64) -> f64 {
        // Beyond the table, no window's sidelobes fall more slowly than the distance grows.
        let last = self.envelope.len() / 2;
        let bound = |steps: f64| match steps as usize {
            step if step <= last => self.envelope[step],
            _ => self.envelope[last] * 1.5 * last as f64 / steps,
        };
        self.images(bin, tone).map(|steps| bound(steps).powi(2)).sum()
    }

    /// The steps from `bin` to a tone, and to its mirror image beyond DC or Nyquist.
    fn images(&self, bin: usize, tone: f64) -> impl Iterator<Item = f64> {
        let mirrored = bin as f64 + tone;
        let distances = [bin as f64 - tone, mirrored.min(self.length - mirrored)];
        distances.map(|bins| bins.abs() * self.steps_per_bin).into_iter()
    }

    fn gain(&self, steps: f64) -> f64 {
        match self.amplitudes.get(steps as usize..steps as usize + 2) {
            Some(&[near, far]) => (near + (far - near) * steps.fract()).powi(2),
            _ => 0.0,
        }
    }
}
