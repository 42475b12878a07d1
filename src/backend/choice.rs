//! Which OpenCL devices a user's choice means.

use std::cmp::Reverse;

use super::opencl::{Device, crash};
use super::{BackendError, DeviceInfo, DeviceKind};
use crate::settings::DeviceChoice;

/// Those of `devices` that `choice` allows, the best first. Only `auto` and `cpu` can do without any.
pub(super) fn candidates(
    choice: &DeviceChoice,
    mut devices: Vec<Device>,
) -> Result<Vec<Device>, BackendError> {
    let all = names(&devices);
    match choice {
        DeviceChoice::Cpu => devices.clear(),
        DeviceChoice::Auto | DeviceChoice::Gpu => {
            devices.retain(|device| device.info.kind == DeviceKind::Gpu)
        }
        DeviceChoice::OpenCl => {}
        DeviceChoice::Named(name) => keep_named(&mut devices, name)?,
    }
    if devices.is_empty() && !matches!(choice, DeviceChoice::Auto | DeviceChoice::Cpu) {
        let found = match all.is_empty() {
            true => "no OpenCL driver with a device is installed".to_owned(),
            false => format!("the OpenCL devices are {all}"),
        };
        return Err(BackendError::Missing(format!("no compute device matches \"{choice}\": {found}")));
    }
    devices.sort_by_key(|device| Reverse(device.rank()));
    Ok(devices)
}

/// Keeps the device with this id or name, or else the one whose name contains it, in any letter case.
fn keep_named(devices: &mut Vec<Device>, name: &str) -> Result<(), BackendError> {
    let wanted = name.to_lowercase();
    let is_exact = |device: &Device| device.info.id == wanted || device.info.name.to_lowercase() == wanted;
    if devices.iter().any(is_exact) {
        devices.retain(is_exact);
    } else {
        devices.retain(|device| !wanted.is_empty() && device.info.name.to_lowercase().contains(&wanted));
    }
    if devices.len() > 1 {
        let message = format!("\"{name}\" matches {}; choose one by its id", names(devices));
        return Err(BackendError::Missing(message));
    }
    Ok(())
}

fn names(devices: &[Device]) -> String {
    let names = devices.iter().map(|device| format!("{} ({})", device.info.id, device.info.name));
    names.collect::<Vec<_>>().join(", ")
}

/// The CPU backend, then every OpenCL device. This may take a second, while drivers load.
pub(crate) fn list_devices() -> Vec<DeviceInfo> {
    [DeviceInfo::cpu()]
        .into_iter()
        .chain(crash::watch(Device::all).into_iter().map(|device| device.info))
        .collect()
}
