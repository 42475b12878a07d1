//! The `bandwidth` measurement.
