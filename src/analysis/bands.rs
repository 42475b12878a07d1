//! The low, mid and high levels of a span of audio.
