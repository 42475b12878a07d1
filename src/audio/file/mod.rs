//! Audio files, decoded by symphonia.
