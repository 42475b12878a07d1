//! The colours and type that the window and picture files share.

/// Red, green and blue, in sRGB.
pub(crate) type Rgb = [u8; 3];

pub(crate) const GROUND: Rgb = [13, 15, 19];
pub(crate) const LINE: Rgb = [40, 45, 57];
pub(crate) const TEXT: Rgb = [226, 230, 238];
pub(crate) const DIM: Rgb = [143, 151, 168];

// Unlike a constant, a static is in the program only once.
pub(crate) static REGULAR_FONT: &[u8] = include_bytes!("../../assets/Inter-Regular.otf");
pub(crate) static BOLD_FONT: &[u8] = include_bytes!("../../assets/Inter-SemiBold.otf");
