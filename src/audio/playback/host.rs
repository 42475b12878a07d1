//! The cpal host that outputs belong to: a PulseAudio or PipeWire server if one is running.

/// cpal gives a sound server two seconds to answer and then turns to ALSA, so a busy one is asked again.
#[cfg(target_os = "linux")]
pub(super) fn host() -> cpal::Host {
    if pulseaudio::socket_path_from_env().is_some() && pulseaudio::cookie_path_from_env().is_none() {
        // Without it, ALSA still reaches the default output.
        create_cookie().ok();
    }
    (0..3).find_map(|_| cpal::host_from_id(cpal::HostId::PulseAudio).ok()).unwrap_or_else(cpal::default_host)
}

#[cfg(not(target_os = "linux"))]
pub(super) fn host() -> cpal::Host {
    cpal::default_host()
}

/// Gives the user a random cookie, as libpulse does on its first use. cpal would send an empty one, which
/// even a server that asks for none refuses.
#[cfg(target_os = "linux")]
fn create_cookie() -> std::io::Result<()> {
    use std::io::{self, Read};
    use std::path::{Path, PathBuf};
    use std::{env, fs};

    const COOKIE_BYTES: u64 = 256;
    let usual = || Some(env::home_dir()?.join(".config/pulse/cookie"));
    let path =
        env::var_os("PULSE_COOKIE").map(PathBuf::from).or_else(usual).ok_or(io::ErrorKind::NotFound)?;
    let folder = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    // A temporary file is private to its owner.
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    io::copy(&mut fs::File::open("/dev/urandom")?.take(COOKIE_BYTES), &mut file)?;
    file.persist_noclobber(path)?;
    Ok(())
}
