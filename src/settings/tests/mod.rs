mod file;
mod properties;
