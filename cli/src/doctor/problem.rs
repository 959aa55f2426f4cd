//! The doctor's diagnoses: each a cause and its remedy.

use std::path::Path;
use std::{env, fs, io, process};

use serde::Serialize;
use vkcuda::ErrorKind;
use vkcuda::internal::{Config, Device, DeviceKind, Objection, Rejection, VulkanError};

use crate::platform::{self, HOW_TO_GET_DRIVER, HOW_TO_GET_LOADER, HOW_TO_UPDATE_DRIVER};

/// The loader's variables that keep it from the installed drivers.
const DRIVER_SELECTORS: [&str; 4] =
    ["VK_DRIVER_FILES", "VK_ICD_FILENAMES", "VK_LOADER_DRIVERS_SELECT", "VK_LOADER_DRIVERS_DISABLE"];

#[derive(Serialize)]
pub struct Problem {
    kind: Kind,
    pub cause: String,
    pub remedy: String,
}

/// For scripts, so the names stay.
#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
#[allow(dead_code, reason = "not every platform has every kind")]
pub enum Kind {
    NoLibrary,
    OtherLibrary,
    NoLoader,
    NoDriver,
    NoRenderNode,
    NoPermission,
    OldDriver,
    MissingFeature,
    HiddenDevice,
    CpuOnly,
    BadVariable,
    NoCache,
    VulkanFailed,
}

impl Problem {
    pub fn new(kind: Kind, cause: impl ToString, remedy: impl ToString) -> Self {
        Self { kind, cause: cause.to_string(), remedy: remedy.to_string() }
    }

    pub fn no_library(error: &anyhow::Error) -> Self {
        Self::new(Kind::NoLibrary, error, "install all of vkcuda, not the command alone: see docs/install.md")
    }

    pub fn other_library(path: &Path) -> Self {
        let cause = format!("programs find another driver first: {}", path.display());
        Self::new(Kind::OtherLibrary, cause, "start them with `vkcuda run -- PROGRAM`")
    }
}

/// Why there is no device, no GPU, or a GPU fewer than the machine has.
pub fn with_devices(devices: &vkcuda::Result<&[Device]>) -> Vec<Problem> {
    let usable = devices.as_deref().unwrap_or_default();
    let has_gpu = usable.iter().any(|device| device.identity().kind != DeviceKind::Cpu);
    let was_hidden = Device::rejected().iter().any(|one| one.objection == Objection::Hidden);
    let mut problems = platform::problems_with_device_files(has_gpu || was_hidden);
    problems.extend(Device::rejected().iter().filter_map(|rejection| with_rejected(rejection, has_gpu)));
    match devices {
        Ok(_) if has_gpu => {}
        Ok(_) => {
            let remedy = if problems.is_empty() { how_to_get_driver() } else { "mend the above".to_owned() };
            let cause = "no GPU is usable, so kernels run on the CPU, slowly";
            problems.push(Problem::new(Kind::CpuOnly, cause, remedy));
        }
        Err(error) if error.kind() == ErrorKind::NoDevice && !Device::rejected().is_empty() => {}
        Err(error) => problems.push(with_vulkan(error)),
    }
    problems
}

fn with_rejected(Rejection { name, objection, reason }: &Rejection, has_gpu: bool) -> Option<Problem> {
    let (kind, remedy) = match objection {
        Objection::Redundant => return None,
        Objection::OldCpuDriver | Objection::Hidden if has_gpu => return None,
        Objection::OldDriver | Objection::OldCpuDriver => (Kind::OldDriver, HOW_TO_UPDATE_DRIVER.to_owned()),
        Objection::MissingFeature => (
            Kind::MissingFeature,
            format!("{HOW_TO_UPDATE_DRIVER}. If the latest driver lacks it too, this GPU can't run vkcuda"),
        ),
        Objection::Hidden => (Kind::HiddenDevice, "unset CUDA_VISIBLE_DEVICES".to_owned()),
    };
    Some(Problem::new(kind, format!("{name} is not used: {reason}"), remedy))
}

/// For a failure that came before any device was looked at.
fn with_vulkan(error: &vkcuda::Error) -> Problem {
    let (kind, remedy) = match (error.vulkan_error(), error.kind()) {
        (Some(VulkanError::NoLoader(_)), _) => (Kind::NoLoader, HOW_TO_GET_LOADER.to_owned()),
        (Some(VulkanError::NoValidationLayer), _) => {
            (Kind::BadVariable, "install the layer, or unset VKCUDA_VALIDATE".to_owned())
        }
        (_, ErrorKind::NoDevice) => (Kind::NoDriver, how_to_get_driver()),
        (_, ErrorKind::InvalidValue) => (Kind::BadVariable, "correct that, or unset the variable".to_owned()),
        _ => (Kind::VulkanFailed, "run again with VK_LOADER_DEBUG=all, for the loader's account".to_owned()),
    };
    Problem::new(kind, error, remedy)
}

fn how_to_get_driver() -> String {
    match DRIVER_SELECTORS.iter().find(|name| env::var_os(name).is_some_and(|value| !value.is_empty())) {
        Some(name) => format!("unset {name}, which limits the loader's search, or {HOW_TO_GET_DRIVER}"),
        None => HOW_TO_GET_DRIVER.to_owned(),
    }
}

/// A cache that can't be written costs only time, so nothing else tells of it.
pub fn with_cache() -> Option<Problem> {
    let folder = Config::get().ok()?.cache.as_ref()?.directory();
    let try_writing = || -> io::Result<()> {
        let file = folder.join(format!("doctor-{}", process::id()));
        fs::create_dir_all(folder)?;
        fs::write(&file, "")?;
        fs::remove_file(file)
    };
    let cause = format!(
        "every run compiles again, because {} can't be written: {}",
        folder.display(),
        try_writing().err()?
    );
    Some(Problem::new(Kind::NoCache, cause, "set VKCUDA_CACHE_DIR to a folder that you can write to"))
}
