//! The environment variables, read once, and the log.

use std::env;
use std::io::Write;
use std::path::PathBuf;
use std::sync::OnceLock;

use ptx_to_spirv::FloatMode;
use vk_backend::{DiskCache, Validation};

use crate::profile::Profile;
use crate::{Error, Result, process};

const DEFAULT_CACHE_BYTES: u64 = 1 << 30;

/// What the environment asks for.
#[derive(Debug)]
pub struct Config {
    /// `VKCUDA_PROFILE`.
    pub profile: Option<&'static Profile>,
    /// `VKCUDA_FP`.
    pub float_mode: FloatMode,
    /// `VKCUDA_CHECK`, if it is set.
    pub check: Option<bool>,
    /// `VKCUDA_DUMP_DIR`: where to write every translated kernel.
    pub dump_directory: Option<PathBuf>,
    /// From `VKCUDA_CACHE_DIR` and `CUDA_CACHE_MAXSIZE`. None with `CUDA_CACHE_DISABLE`, or no home.
    pub cache: Option<DiskCache>,
    /// `VKCUDA_COMPILE_AHEAD`: how many threads may compile kernels before they are launched.
    pub compile_ahead: Option<usize>,
    /// `CUDA_LAUNCH_BLOCKING`.
    pub launch_blocking: bool,
    /// `CUDA_VISIBLE_DEVICES`.
    pub visible_devices: Option<String>,
    /// `CUDA_DEVICE_ORDER=PCI_BUS_ID`.
    pub pci_order: bool,
    pub(crate) validation: Validation,
}

impl Config {
    /// A variable that we can't understand is an error, since guessing could change results.
    pub fn get() -> Result<&'static Self> {
        static CONFIG: OnceLock<Result<Config>> = OnceLock::new();
        CONFIG.get_or_init(Self::read).as_ref().map_err(Error::clone)
    }

    fn read() -> Result<Self> {
        let float_mode = match text("VKCUDA_FP").as_deref() {
            None | Some("default") => FloatMode::Default,
            Some("strict") => FloatMode::Strict,
            Some("fast") => FloatMode::Fast,
            Some(other) => {
                return Err(Error::invalid(format!(
                    "VKCUDA_FP is {other:?}; it can be default, strict or fast"
                )));
            }
        };
        let validation = if is_on("VKCUDA_VALIDATE") {
            Validation::Require
        } else if text("VK_INSTANCE_LAYERS").or_else(|| text("VK_LOADER_LAYERS_ENABLE")).is_some() {
            Validation::Listen
        } else {
            Validation::Off
        };
        Ok(Self {
            profile: text("VKCUDA_PROFILE").map(|name| Profile::named(&name)).transpose()?,
            float_mode,
            check: text("VKCUDA_CHECK").map(|value| value != "0"),
            dump_directory: path_variable("VKCUDA_DUMP_DIR"),
            cache: cache(),
            compile_ahead: count("VKCUDA_COMPILE_AHEAD")?,
            launch_blocking: is_on("CUDA_LAUNCH_BLOCKING"),
            // Here an empty value means something: no device.
            visible_devices: env::var_os("CUDA_VISIBLE_DEVICES")
                .map(|list| list.to_string_lossy().into_owned()),
            pci_order: text("CUDA_DEVICE_ORDER").is_some_and(|order| order == "PCI_BUS_ID"),
            validation,
        })
    }
}

fn cache() -> Option<DiskCache> {
    let directory =
        path_variable("VKCUDA_CACHE_DIR").or_else(|| Some(process::cache_home()?.join("vkcuda")))?;
    let limit =
        text("CUDA_CACHE_MAXSIZE").and_then(|bytes| bytes.parse().ok()).unwrap_or(DEFAULT_CACHE_BYTES);
    // The translator can print only what it is asked to translate.
    let wanted = !is_on("CUDA_CACHE_DISABLE") && text("VKCUDA_PRINT_IR").is_none();
    wanted.then(|| DiskCache::new(directory, limit))
}

pub(crate) fn path_variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn text(name: &str) -> Option<String> {
    path_variable(name).map(|value| value.to_string_lossy().into_owned())
}

fn count(name: &str) -> Result<Option<usize>> {
    let parse = |value: String| {
        value.parse().map_err(|_| Error::invalid(format!("{name} is {value:?}; it must be a whole number")))
    };
    text(name).map(parse).transpose()
}

fn is_on(name: &str) -> bool {
    text(name).is_some_and(|value| value != "0")
}

/// Sends the `log` crate's records to stderr, filtered by `VKCUDA_LOG`, unless a logger is set already.
pub fn init_logging() {
    let mut filter = env_filter::Builder::new();
    filter.filter_level(log::LevelFilter::Warn).parse(&text("VKCUDA_LOG").unwrap_or_default());
    let filter = filter.build();
    let most = filter.filter();
    if log::set_boxed_logger(Box::new(Stderr(filter))).is_ok() {
        log::set_max_level(most);
    }
}

struct Stderr(env_filter::Filter);

impl log::Log for Stderr {
    fn enabled(&self, metadata: &log::Metadata) -> bool {
        self.0.enabled(metadata)
    }

    fn log(&self, record: &log::Record) {
        if self.0.matches(record) {
            let level = ["error", "warning", "info", "debug", "trace"][record.level() as usize - 1];
            // One write, so that threads don't interleave. A closed stderr is no reason to fail.
            std::io::stderr().write_all(format!("vkcuda: {level}: {}\n", record.args()).as_bytes()).ok();
        }
    }

    fn flush(&self) {}
}
