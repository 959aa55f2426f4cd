//! The devices that a program sees.

mod adopted;

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use ptx_to_spirv::Target;
use vk_backend::{Adapter, Capabilities, DeviceKind, Identity, Instance, Objection, Rejection, Survey};

use self::adopted::Adopted;
use crate::config::Config;
use crate::gpu::Gpu;
use crate::{Error, ErrorKind, Result, kernel, memory, process, profile};

/// A physical device. It is opened when its first context is made, and stays open.
pub struct Device {
    ordinal: usize,
    adapter: Arc<Adapter>,
    capabilities: Capabilities,
    pub(crate) config: &'static Config,
    open: Mutex<Option<Arc<Gpu>>>,
    target: OnceLock<Target>,
    always_checked: bool,
    adopted: Option<Adopted>,
}

struct Census {
    devices: Vec<Device>,
    rejected: Vec<Rejection>,
}

static CENSUS: OnceLock<Result<Census>> = OnceLock::new();

/// The devices, if they have been looked for.
#[allow(dead_code, reason = "not every platform needs it")]
pub(crate) fn found_so_far() -> impl Iterator<Item = &'static Device> {
    CENSUS.get().into_iter().flatten().flat_map(|census| &census.devices)
}

fn census() -> Result<&'static Census> {
    process::check_process()?;
    CENSUS.get_or_init(take_census).as_ref().map_err(Error::clone)
}

fn take_census() -> Result<Census> {
    let config = Config::get()?;
    let Survey { mut usable, mut rejected } = Survey::new(&Instance::new(config.validation)?)?;
    process::watch_process();
    if config.pci_order {
        usable.sort_by_key(|adapter| adapter.identity.pci);
    }
    if let Some(list) = &config.visible_devices {
        let uuids: Vec<_> = usable.iter().map(|adapter| adapter.identity.uuid).collect();
        let visible = visible_devices(list, &uuids);
        for (_, hidden) in usable.iter().enumerate().filter(|(index, _)| !visible.contains(index)) {
            let reason = format!("CUDA_VISIBLE_DEVICES={list:?} hides it");
            rejected.push(Rejection {
                name: hidden.identity.name.clone(),
                objection: Objection::Hidden,
                reason,
            });
        }
        usable = visible.into_iter().map(|index| usable[index].clone()).collect();
    }
    for Rejection { name, reason, .. } in &rejected {
        log::info!("not using {name}: {reason}");
    }
    if let Some(adapter) = usable.first().filter(|adapter| adapter.identity.kind == DeviceKind::Cpu) {
        log::warn!("no usable GPU: kernels will run on the CPU, slowly, through {}", adapter.identity.name);
    }
    let device = |(ordinal, adapter): (usize, Arc<Adapter>)| {
        let mut capabilities = adapter.capabilities.clone();
        if let Some(profile) = config.profile {
            profile.restrict(&mut capabilities);
        }
        Device {
            ordinal,
            adapter,
            capabilities,
            config,
            open: Mutex::new(None),
            target: OnceLock::new(),
            always_checked: false,
            adopted: None,
        }
    };
    Ok(Census { devices: usable.into_iter().enumerate().map(device).collect(), rejected })
}

/// Reads `CUDA_VISIBLE_DEVICES`: numbers or `GPU-` and the start of a UUID. The first entry that names
/// no device ends the list, and one that names a device twice voids it.
fn visible_devices(list: &str, uuids: &[[u8; 16]]) -> Vec<usize> {
    let named = |entry: &str| match entry.strip_prefix("GPU-") {
        Some(prefix) => {
            let prefix = prefix.replace('-', "").to_ascii_lowercase();
            let starts =
                |&index: &usize| format!("{:032x}", u128::from_be_bytes(uuids[index])).starts_with(&prefix);
            let mut matching = (0..uuids.len()).filter(starts);
            matching.next().filter(|_| matching.next().is_none())
        }
        None => entry.parse().ok().filter(|&index: &usize| index < uuids.len()),
    };
    let mut visible = Vec::new();
    for index in list.split(',').map_while(|entry| named(entry.trim())) {
        if visible.contains(&index) {
            return Vec::new();
        }
        visible.push(index);
    }
    visible
}

impl Device {
    /// Fastest first, and never none: that is an error, which gives the reasons.
    pub fn all() -> Result<&'static [Self]> {
        let Census { devices, rejected } = census()?;
        if !devices.is_empty() {
            return Ok(devices);
        }
        let mut message = String::from("no usable Vulkan device");
        for Rejection { name, reason, .. } in rejected {
            message += &format!("; {name}: {reason}");
        }
        Err(Error::new(ErrorKind::NoDevice, message))
    }

    pub fn get(ordinal: usize) -> Result<&'static Self> {
        let missing = || Error::new(ErrorKind::InvalidDevice, format!("there is no device {ordinal}"));
        Self::all()?.get(ordinal).ok_or_else(missing)
    }

    /// The Vulkan devices that are not among [`all`](Self::all), and why.
    pub fn rejected() -> &'static [Rejection] {
        census().map_or(&[], |census| &census.rejected)
    }

    pub fn ordinal(&self) -> usize {
        self.ordinal
    }

    pub fn identity(&self) -> &Identity {
        &self.adapter.identity
    }

    /// Less what `VKCUDA_PROFILE` takes away. For whether `Fma` is fused, see [`target`](Self::target).
    pub fn capabilities(&self) -> &Capabilities {
        &self.capabilities
    }

    /// Whether kernels test each access. On a CPU device a bad one would otherwise end the process.
    pub fn is_checked(&self) -> bool {
        self.always_checked || self.config.check.unwrap_or(self.identity().kind == DeviceKind::Cpu)
    }

    /// What programs are told.
    pub fn multiprocessors(&self) -> u32 {
        profile::multiprocessors(self.capabilities.compute_units)
    }

    /// What kernels are translated for. The first call opens the device, to probe it.
    pub fn target(&'static self) -> Result<&'static Target> {
        if let Some(target) = self.target.get() {
            return Ok(target);
        }
        let Capabilities { features, subgroup_size, max_push_constant_bytes, compute_units, .. } =
            self.capabilities;
        let mut claimed = profile::target(features, subgroup_size, max_push_constant_bytes, compute_units);
        claimed.runs_untaken_loads = self.identity().kind == DeviceKind::Cpu;
        let probed = kernel::probe(self, claimed)?;
        Ok(self.target.get_or_init(|| probed))
    }

    /// The same hardware as a separate device, so that tests can have two, or one to lose.
    pub fn twin(&self) -> &'static Self {
        self.new_twin(false)
    }

    /// A [`twin`](Self::twin) in checked mode, whatever `VKCUDA_CHECK` says.
    pub fn checked_twin(&self) -> &'static Self {
        self.new_twin(true)
    }

    fn new_twin(&self, always_checked: bool) -> &'static Self {
        let (adapter, capabilities) = (self.adapter.clone(), self.capabilities.clone());
        Box::leak(Box::new(Self {
            adapter,
            capabilities,
            open: Mutex::new(None),
            target: OnceLock::new(),
            always_checked,
            adopted: None,
            ..*self
        }))
    }

    #[allow(dead_code, reason = "not every platform needs it")]
    pub(crate) fn if_open(&self, action: impl FnOnce(&Gpu)) {
        let open = self.open.lock().clone();
        if let Some(gpu) = open {
            action(&gpu);
        }
    }

    /// The open device. A lost one is replaced.
    pub(crate) fn open(&'static self) -> Result<Arc<Gpu>> {
        process::check_process()?;
        if let Some(adopted) = &self.adopted {
            return adopted.gpu();
        }
        let mut open = self.open.lock();
        if let Some(lost) = open.take_if(|gpu| gpu.vulkan.is_lost()) {
            memory::abandon(&lost);
        }
        if let Some(gpu) = &*open {
            return Ok(gpu.clone());
        }
        let gpu = Gpu::new(self, vk_backend::Device::open(&self.adapter, self.capabilities.clone())?)?;
        process::watch_process();
        Ok(open.insert(Arc::new(gpu)).clone())
    }
}

#[cfg(test)]
mod tests {
    use super::visible_devices;

    #[test]
    fn visible_devices_follow_the_documented_rules() {
        let mut uuids = [[0xab; 16], [0xab; 16], [0x12; 16]];
        uuids[1][4] = 0xcd;
        for (list, expected) in [
            ("", &[][..]),
            ("2, 0", &[2, 0]),
            ("0,2,-1,1", &[0, 2]),
            ("1,3,0", &[1]),
            ("0,0", &[]),
            ("GPU-12,GPU-abababab-CD", &[2, 1]),
            ("2,GPU-ab", &[2]),
        ] {
            assert_eq!(visible_devices(list, &uuids), expected, "{list}");
        }
    }
}
