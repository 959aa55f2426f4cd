//! The Vulkan loader and instance, and the messages of the validation layers.

use std::ffi::{CStr, c_void};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use ash::{ext, vk};

use crate::{Error, Result};

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

static VALIDATION_ERRORS: AtomicU64 = AtomicU64::new(0);

/// How many errors the validation layers have reported in this process.
pub fn validation_errors() -> u64 {
    VALIDATION_ERRORS.load(Ordering::Relaxed)
}

/// What to do about the validation layers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Validation {
    Off,
    /// Log and count the errors of whatever layers the loader was told to load.
    Listen,
    /// Load the Khronos layer, and fail without it.
    Require,
}

pub struct Instance {
    pub(crate) raw: ash::Instance,
    messenger: Option<(ext::debug_utils::Instance, vk::DebugUtilsMessengerEXT)>,
    /// It is an engine's.
    adopted: bool,
    /// Keeps the loader loaded.
    pub(crate) entry: ash::Entry,
}

impl Instance {
    pub fn new(validation: Validation) -> Result<Arc<Self>> {
        let start = std::time::Instant::now();
        // SAFETY: this loads the system's Vulkan loader, whose initialisers are sound to run.
        let entry = unsafe { ash::Entry::load() }.map_err(|error| Error::NoLoader(error.to_string()))?;
        let application =
            vk::ApplicationInfo::default().engine_name(c"vkcuda").api_version(vk::API_VERSION_1_2);
        let layers = [VALIDATION_LAYER.as_ptr()];
        let extensions = [ext::debug_utils::NAME.as_ptr()];
        let mut info = vk::InstanceCreateInfo::default().application_info(&application);
        if validation != Validation::Off {
            info = info.enabled_extension_names(&extensions);
        }
        if validation == Validation::Require {
            info = info.enabled_layer_names(&layers);
        }
        // SAFETY: `info` and what it points to outlive the call.
        let raw = unsafe { entry.create_instance(&info, None) }.map_err(|result| match result {
            vk::Result::ERROR_LAYER_NOT_PRESENT => Error::NoValidationLayer,
            _ => Error::from_call("vkCreateInstance", result),
        })?;

        log::debug!("Vulkan made its instance in {:.1?}", start.elapsed());

        let utils = (validation != Validation::Off).then(|| ext::debug_utils::Instance::new(&entry, &raw));
        let mut instance = Self { raw, messenger: None, adopted: false, entry };
        if let Some(utils) = utils {
            let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
                .message_severity(vk::DebugUtilsMessageSeverityFlagsEXT::ERROR)
                .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
                .pfn_user_callback(Some(report));
            // SAFETY: the extension is enabled, and `report` needs no user data.
            let messenger = unsafe { utils.create_debug_utils_messenger(&info, None) }
                .map_err(|result| Error::from_call("vkCreateDebugUtilsMessengerEXT", result))?;
            instance.messenger = Some((utils, messenger));
        }
        Ok(Arc::new(instance))
    }

    /// # Safety
    /// The instance came from this loader, and outlives every use of the result.
    pub(crate) unsafe fn adopt(loader: vk::PFN_vkGetInstanceProcAddr, instance: vk::Instance) -> Arc<Self> {
        let loader = ash::StaticFn { get_instance_proc_addr: loader };
        // SAFETY: the caller's promise.
        let (raw, entry) =
            unsafe { (ash::Instance::load(&loader, instance), ash::Entry::from_static_fn(loader)) };
        Arc::new(Self { raw, messenger: None, adopted: true, entry })
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        if self.adopted {
            return;
        }
        // SAFETY: every adapter and device holds the instance, so none is left.
        unsafe {
            if let Some((utils, messenger)) = &self.messenger {
                utils.destroy_debug_utils_messenger(*messenger, None);
            }
            self.raw.destroy_instance(None);
        }
    }
}

unsafe extern "system" fn report(
    _severity: vk::DebugUtilsMessageSeverityFlagsEXT,
    _kind: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    _user_data: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: Vulkan passes data that is valid during the call.
    let (id, message) = unsafe { ((*data).message_id_name_as_c_str(), (*data).message_as_c_str()) };
    let [id, message] = [id, message].map(|text| text.unwrap_or_default().to_string_lossy());
    VALIDATION_ERRORS.fetch_add(1, Ordering::Relaxed);
    log::error!("Vulkan validation: {id}: {message}");
    vk::FALSE
}
