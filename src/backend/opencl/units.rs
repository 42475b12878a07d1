//! What the compiler is given for one shape: which files of `kernels/`, with which options.

use super::Limits;
use super::devices::INTEL_POINT_BYTES;
use super::plan::Plan;
use super::tables::{ROW_BETWEEN, ROW_MAX, ROW_SUM};
use super::team::Team;
use crate::backend::job::{Product, Shape};
use crate::dsp::Cells;
use crate::settings::Precision;

/// The files that every transforming program starts with.
const FFT_FILES: [&str; 6] = ["common.cl", "roots.cl", "butterflies.cl", "team.cl", "fft.cl", "windows.cl"];
/// The work-group of the kernels that have no teams, on a device that allows it.
const COLUMN_WORK_GROUP: usize = 256;
/// The neighbouring bins that a work-item places.
pub(super) const RUN: usize = 4;

/// Files that are joined in this order, and compiled together.
pub(super) struct CompileUnit {
    pub(super) files: Vec<&'static str>,
    pub(super) options: String,
}

pub(super) struct CompileUnits {
    /// The first of a long window's two launches.
    pub(super) down: Option<CompileUnit>,
    /// The teams that end with the bins.
    pub(super) teams: CompileUnit,
    pub(super) columns: CompileUnit,
    /// What is made of complex bins.
    pub(super) from_spectra: Option<CompileUnit>,
    /// The size of a work-group in those two.
    pub(super) work_group: usize,
}

impl CompileUnits {
    pub(super) fn new(shape: Shape, plan: &Plan, limits: Limits) -> Self {
        let unit = |files: &[&'static str], options: &str| {
            let [is_double, is_cpu] = [shape.precision == Precision::F64, limits.is_cpu].map(u8::from);
            let rows = format!("-D ROW_SUM={ROW_SUM} -D ROW_MAX={ROW_MAX} -D ROW_BETWEEN={ROW_BETWEEN}");
            let options =
                format!("-cl-std=CL1.2 -D IS_DOUBLE={is_double} -D IS_CPU={is_cpu} {rows} {options}");
            CompileUnit { files: files.to_vec(), options: options.trim_end().to_owned() }
        };
        let for_team = |team: &Team, files: &[&'static str], options: &str| {
            let has_many = u8::from(limits.point_bytes > INTEL_POINT_BYTES);
            let (length, keeps_phase) = (shape.length, u8::from(shape.product != Product::Powers));
            let options = format!(
                "-D LENGTH={length} -D KEEPS_PHASE={keeps_phase} -D HAS_MANY_REGISTERS={has_many} {} {options}",
                team.options()
            );
            unit(&[&FFT_FILES, files].concat(), &options)
        };
        let last_file = if shape.product == Product::Powers { "stft.cl" } else { "spectra.cl" };
        let (down, teams) = match plan {
            Plan::Whole(team) => (
                None,
                for_team(team, &["whole.cl", "rows.cl", last_file], "-D IS_WHOLE=1 -D POWERS_IN=local"),
            ),
            Plan::Split { down, along } => (
                Some(for_team(down, &["split_down.cl"], "")),
                for_team(
                    along,
                    &["split_along.cl", "rows.cl", last_file],
                    "-D IS_WHOLE=0 -D POWERS_IN=global",
                ),
            ),
        };
        let work_group = 1 << COLUMN_WORK_GROUP.min(limits.work_items).ilog2();
        let options = format!("-D WORK_GROUP={work_group} -D POWERS_IN=global");
        let from_spectra = match shape.product {
            Product::Powers => None,
            Product::Reassigned => {
                let options = format!("{options} -D RUN={RUN} -D ROW_NUDGE={}f", Cells::ROW_NUDGE);
                Some(unit(&["common.cl", "rows.cl", "reassign.cl"], &options))
            }
            Product::CrossPowers => Some(unit(&["common.cl", "rows.cl", "cross.cl"], &options)),
        };
        let columns = unit(&["common.cl", "rows.cl", "columns.cl", "widen.cl"], &options);
        Self { down, teams, columns, from_spectra, work_group }
    }
}

#[cfg(all(test, target_os = "linux", target_arch = "x86_64"))]
mod tests {
    use std::collections::BTreeSet;
    use std::fs;
    use std::process::Command;

    use super::super::source;
    use super::*;
    use crate::backend::job::{Product, Shape};
    use crate::backend::opencl::devices::Limits;
    use crate::backend::opencl::plan::Plan;
    use crate::settings::Precision;

    /// Intel's compiler needs no GPU. It warns of a kernel whose values don't fit its registers.
    #[test]
    fn intels_compiler_builds_the_kernels_with_no_warning_and_no_spill() {
        let limits = Limits {
            local_bytes: 64 << 10,
            work_items: 256,
            point_bytes: INTEL_POINT_BYTES,
            ..Limits::SMALL
        };
        let plain =
            [512, 4096, 4800, 8192, 16_384, 65_536].map(|length| Shape::plain(length, Precision::F32));
        let others = [Product::Reassigned, Product::CrossPowers].map(|product| Shape { product, ..plain[3] });
        let (folder, mut built) = (tempfile::tempdir().unwrap(), BTreeSet::new());
        for shape in plain.into_iter().chain(others) {
            let CompileUnits { down, teams, columns, from_spectra, .. } =
                CompileUnits::new(shape, &Plan::fit(shape, limits).unwrap(), limits);
            for CompileUnit { files, options } in
                [down, Some(teams), Some(columns), from_spectra].into_iter().flatten()
            {
                fs::write(folder.path().join("unit.cl"), source::join(&files).unwrap()).unwrap();
                if built.insert((files, options.clone())) {
                    // Tiger Lake, which spills sooner than Kaby Lake.
                    let arguments = ["compile", "-device", "tgllp", "-file", "unit.cl", "-options", &options];
                    let output = Command::new("ocloc").args(arguments).current_dir(&folder).output().unwrap();
                    let log =
                        String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
                    assert_eq!(log.trim(), "Build succeeded.", "{options}");
                }
            }
        }
    }
}
