//! Live inputs, captured by cpal, and the demo signal.
