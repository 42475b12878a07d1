//! Keeps the program from linking to the system's OpenCL library, so that it starts without one.
//!
//! `cl-sys` always asks the linker for `OpenCL`. An empty archive of that name satisfies it, and
//! `src/backend/opencl/loader.rs` defines the symbols.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    // `src/backend/opencl/source.rs` embeds this folder, and Cargo would not notice a new file in it.
    println!("cargo::rerun-if-changed=kernels");
    // macOS always has its OpenCL framework.
    if env::var("CARGO_CFG_TARGET_VENDOR")? != "apple" {
        let folder = PathBuf::from(env::var("OUT_DIR")?);
        let name = if env::var("CARGO_CFG_TARGET_ENV")? == "msvc" { "OpenCL.lib" } else { "libOpenCL.a" };
        fs::write(folder.join(name), "!<arch>\n")?;
        println!("cargo::rustc-link-search=native={}", folder.display());
    }
    Ok(())
}
