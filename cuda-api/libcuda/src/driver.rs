//! Start-up, versions, error names and finding entry points.

use std::ffi::CStr;
use std::ptr::{null, null_mut};
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};

use cuda_types::table::Unresolved;
use cuda_types::*;
use vkcuda::internal::{Device, Reported, check_process};

use crate::argument::{Out, offer};
use crate::exports::ADDRESSES;
use crate::failure::{Failure, Result, fail, require, valid};

static INITIALISED: AtomicBool = AtomicBool::new(false);

pub fn check_initialised() -> Result {
    check_process()?;
    require(INITIALISED.load(Ordering::Acquire), CUDA_ERROR_NOT_INITIALIZED)
}

pub fn cuInit(flags: u32) -> Result {
    check_process()?;
    valid(flags == 0)?;
    if let Err(error) = Reported::get().and_then(|_| Device::all()) {
        let message = format!("{error} (`vkcuda doctor` says more)");
        return Err(Failure::explained(Failure::from(error).code, message));
    }
    INITIALISED.store(true, Ordering::Release);
    Ok(())
}

pub fn cuDriverGetVersion(version: Out<i32>) -> Result {
    let reported = Reported::get().map_err(|error| Failure::explained(CUDA_ERROR_INVALID_VALUE, error))?;
    version.set(reported.driver_version.into())
}

pub fn cuGetErrorName(error: CUresult, name: Out<*const c_char>) -> Result {
    give_text(error.name(), name)
}

pub fn cuGetErrorString(error: CUresult, description: Out<*const c_char>) -> Result {
    give_text(error.description(), description)
}

fn give_text(text: Option<&'static CStr>, out: Out<*const c_char>) -> Result {
    out.set(text.map_or(null(), CStr::as_ptr))?;
    valid(text.is_some())
}

fn resolve(name: &CStr, version: i32, flags: u64) -> Result<(*mut c_void, CUdriverProcAddressQueryResult)> {
    valid(flags & !(CU_GET_PROC_ADDRESS_LEGACY_STREAM | CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM) == 0)?;
    // A bad variable is for cuInit to report, which programs find through here.
    valid(Reported::get().ok().is_none_or(|reported| version <= reported.driver_version.into()))?;
    let per_thread = flags & CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM != 0;
    Ok(match table::resolve(&name.to_string_lossy(), version, per_thread) {
        Ok(index) => (ADDRESSES[index].cast_mut(), CU_GET_PROC_ADDRESS_SUCCESS),
        Err(Unresolved::NoSuchFunction) => (null_mut(), CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND),
        Err(Unresolved::TooNew) => (null_mut(), CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT),
    })
}

pub fn cuGetProcAddress(name: &CStr, function: Out<*mut c_void>, version: i32, flags: u64) -> Result {
    let (address, _) = resolve(name, version, flags)?;
    function.set(address)?;
    require(!address.is_null(), CUDA_ERROR_NOT_FOUND)
}

pub fn cuGetProcAddress_v2(
    name: &CStr,
    function: Out<*mut c_void>,
    version: i32,
    flags: u64,
    status: Option<Out<CUdriverProcAddressQueryResult>>,
) -> Result {
    let (address, found) = resolve(name, version, flags)?;
    function.set(address)?;
    offer(status, found)
}

/// The tables are private to NVIDIA's own libraries. Most go on without them, so the refusal is quiet.
pub fn cuGetExportTable(table: Out<*const c_void>, id: &CUuuid) -> Result {
    /// The request after which NVIDIA's runtime gives up.
    const NEEDED_BY_THE_RUNTIME: u128 = 0x6bd5_fb6c_5bf4_e74a_8987_d939_12fd_9df9;
    static TOLD: Once = Once::new();
    table.set(null())?;
    let id = u128::from_be_bytes(id.bytes.map(|byte| byte as u8));
    valid(id != 0)?;
    if id == NEEDED_BY_THE_RUNTIME {
        TOLD.call_once(|| {
            log::error!(
                "this program has NVIDIA's runtime library (cudart), which can't start without interfaces that \
                 are private to NVIDIA's driver. nvcc links it statically by default: rebuild the program with \
                 `nvcc -cudart shared`, and start it with `vkcuda run`, which supplies another"
            );
        });
    }
    fail(CUDA_ERROR_NOT_SUPPORTED)
}
