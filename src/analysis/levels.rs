//! RMS, peak, DC offset and clipping of each channel.
