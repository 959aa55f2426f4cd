//! Versions, the driver's entry points, profilers and logs.

use cuda_types::*;

use crate::exports::{Out, Outcome, enter};
use crate::{VERSION, context};

#[unsafe(no_mangle)]
extern "system" fn cudaRuntimeGetVersion(version: Out<i32>) -> CUresult {
    enter(|| version.set(VERSION))
}

/// Without a driver, its version is zero.
#[unsafe(no_mangle)]
unsafe extern "system" fn cudaDriverGetVersion(version: Out<i32>) -> CUresult {
    enter(|| match context::loaded() {
        Ok(drivers) => drivers.legacy.cuDriverGetVersion(version.raw()).check(),
        Err(_) => version.set(0),
    })
}

/// These have twins of their own, since there it is the flags that say what the null stream means.
macro_rules! entry_point_finders {
    ($symbol:ident, $by_version:ident, $default:ident) => {
        exports! { loaded |cuda|
            #[cfg(not(since_12))]
            $symbol(name: *const c_char, found: *mut *mut c_void, flags: u64)
                => cuda.cuGetProcAddress(name, found, VERSION, if flags == 0 { $default } else { flags });
            #[cfg(since_12)]
            $symbol(
                name: *const c_char, found: *mut *mut c_void, flags: u64,
                why: *mut CUdriverProcAddressQueryResult,
            ) => {
                cuda.cuGetProcAddress_v2(name, found, VERSION, if flags == 0 { $default } else { flags }, why)
            };
            #[cfg(since_12)]
            $by_version(
                name: *const c_char, found: *mut *mut c_void, version: i32, flags: u64,
                why: *mut CUdriverProcAddressQueryResult,
            ) => {
                cuda.cuGetProcAddress_v2(name, found, version, if flags == 0 { $default } else { flags }, why)
            };
        }
    };
}

entry_point_finders!(
    cudaGetDriverEntryPoint,
    cudaGetDriverEntryPointByVersion,
    CU_GET_PROC_ADDRESS_LEGACY_STREAM
);
entry_point_finders!(
    cudaGetDriverEntryPoint_ptsz,
    cudaGetDriverEntryPointByVersion_ptsz,
    CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM
);

exports! { in_context |cuda|
    cudaProfilerStart() = cuProfilerStart;
    cudaProfilerStop() = cuProfilerStop;
}

#[cfg(since_13)]
exports! { initialised |cuda|
    cudaLogsRegisterCallback(callback: CUlogsCallback, data: *mut c_void, handle: *mut CUlogsCallbackHandle)
        = cuLogsRegisterCallback;
    cudaLogsUnregisterCallback(handle: CUlogsCallbackHandle) = cuLogsUnregisterCallback;
    cudaLogsCurrent(position: *mut CUlogIterator, flags: u32) = cuLogsCurrent;
    cudaLogsDumpToFile(position: *mut CUlogIterator, path: *const c_char, flags: u32) = cuLogsDumpToFile;
    cudaLogsDumpToMemory(position: *mut CUlogIterator, text: *mut c_char, room: *mut usize, flags: u32)
        = cuLogsDumpToMemory;
}

refused! {
    cudaGetExportTable,
    #[cfg(not(since_12))]
    cudaProfilerInitialize,
    #[cfg(since_12)]
    cudaDeviceRegisterAsyncNotification,
    #[cfg(since_12)]
    cudaDeviceUnregisterAsyncNotification,
    #[cfg(since_13)]
    __cudaGetProcAddress,
}
