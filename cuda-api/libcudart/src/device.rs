//! Choosing, configuring and resetting devices.

use cuda_types::*;

use crate::array::ChannelFormat;
use crate::context::{self, DEFAULT_DEVICE};
use crate::exports::{In, Out, Outcome, Result, ask, valid};

exports! { initialised |cuda|
    cudaGetDevice(device: Out<CUdevice>) => device.set(context::device(cuda)?);
    cudaSetDevice(device: CUdevice) => context::select(cuda, device);
    cudaSetValidDevices(devices: *const CUdevice, count: i32) => set_valid_devices(cuda, devices, count);
    cudaSetDeviceFlags(flags: u32) => set_flags(cuda, context::device(cuda)?, flags);
    cudaGetDeviceFlags(flags: Out<u32>) => flags.set(get_flags(cuda)?);
    #[cfg(since_12)]
    cudaInitDevice(device: CUdevice, device_flags: u32, flags: u32)
        => init(cuda, device, device_flags, flags);
    cudaDeviceReset() => cuda.cuDevicePrimaryCtxReset_v2(context::device(cuda)?);
    #[cfg(not(since_13))]
    cudaThreadExit() => cuda.cuDevicePrimaryCtxReset_v2(context::device(cuda)?);

    cudaDeviceGetAttribute(value: *mut i32, attribute: CUdevice_attribute, device: CUdevice)
        = cuDeviceGetAttribute;
    cudaDeviceGetByPCIBusId(device: *mut CUdevice, id: *const c_char) = cuDeviceGetByPCIBusId;
    cudaDeviceGetPCIBusId(id: *mut c_char, room: i32, device: CUdevice) = cuDeviceGetPCIBusId;
    cudaDeviceGetTexture1DLinearMaxWidth(
        width: *mut usize, channels: In<ChannelFormat>, device: CUdevice,
    ) => {
        let (format, channels) = channels.get()?.to_driver()?;
        cuda.cuDeviceGetTexture1DLinearMaxWidth(width, format, channels, device)
    };
    cudaDeviceCanAccessPeer(can: *mut i32, device: CUdevice, peer: CUdevice) = cuDeviceCanAccessPeer;
    cudaDeviceGetP2PAttribute(value: *mut i32, attribute: CUdevice_P2PAttribute, from: CUdevice, to: CUdevice)
        = cuDeviceGetP2PAttribute;
    #[cfg(since_13)]
    cudaDeviceGetHostAtomicCapabilities(
        capabilities: *mut u32, operations: *const CUatomicOperation, count: u32, device: CUdevice,
    ) = cuDeviceGetHostAtomicCapabilities;
    #[cfg(since_13)]
    cudaDeviceGetP2PAtomicCapabilities(
        capabilities: *mut u32, operations: *const CUatomicOperation, count: u32, from: CUdevice,
        to: CUdevice,
    ) = cuDeviceGetP2PAtomicCapabilities;
}

exports! { in_context |cuda|
    cudaDeviceSynchronize() = cuCtxSynchronize;
    cudaDeviceSetLimit(limit: CUlimit, value: usize) = cuCtxSetLimit;
    cudaDeviceGetLimit(value: *mut usize, limit: CUlimit) = cuCtxGetLimit;
    cudaDeviceSetCacheConfig(preference: CUfunc_cache) = cuCtxSetCacheConfig;
    cudaDeviceGetCacheConfig(preference: *mut CUfunc_cache) = cuCtxGetCacheConfig;
    cudaDeviceSetSharedMemConfig(banks: CUsharedconfig) = cuCtxSetSharedMemConfig;
    cudaDeviceGetSharedMemConfig(banks: *mut CUsharedconfig) = cuCtxGetSharedMemConfig;
    cudaDeviceGetStreamPriorityRange(least: *mut i32, greatest: *mut i32) = cuCtxGetStreamPriorityRange;
    cudaCtxResetPersistingL2Cache() = cuCtxResetPersistingL2Cache;
    cudaDeviceEnablePeerAccess(peer: CUdevice, flags: u32)
        => cuda.cuCtxEnablePeerAccess(context::primary(cuda, peer)?, flags);
    cudaDeviceDisablePeerAccess(peer: CUdevice) => cuda.cuCtxDisablePeerAccess(context::primary(cuda, peer)?);
}

#[cfg(not(since_13))]
exports! { in_context |cuda|
    cudaThreadSynchronize() = cuCtxSynchronize;
    cudaThreadSetLimit(limit: CUlimit, value: usize) = cuCtxSetLimit;
    cudaThreadGetLimit(value: *mut usize, limit: CUlimit) = cuCtxGetLimit;
    cudaThreadSetCacheConfig(preference: CUfunc_cache) = cuCtxSetCacheConfig;
    cudaThreadGetCacheConfig(preference: *mut CUfunc_cache) = cuCtxGetCacheConfig;
}

/// Programs read the count without looking at the result, so a failure gives zero too.
#[unsafe(no_mangle)]
unsafe extern "system" fn cudaGetDeviceCount(count: Out<i32>) -> CUresult {
    crate::exports::enter(|| {
        count.set(0)?;
        context::initialised()?.legacy.cuDeviceGetCount(count.raw()).check()
    })
}

unsafe fn set_valid_devices(cuda: &Driver, devices: *const CUdevice, count: i32) -> Result {
    valid(count == 0 || (count > 0 && !devices.is_null()))?;
    for index in 0..count as usize {
        ask(|device| cuda.cuDeviceGet(device, devices.add(index).read()))?;
    }
    DEFAULT_DEVICE.set(if count == 0 { 0 } else { devices.read() });
    Ok(())
}

unsafe fn set_flags(cuda: &Driver, device: CUdevice, flags: u32) -> Result {
    // Host memory is always mapped.
    cuda.cuDevicePrimaryCtxSetFlags_v2(device, flags & !CU_CTX_MAP_HOST).check()
}

unsafe fn get_flags(cuda: &Driver) -> Result<u32> {
    let device = context::device(cuda)?;
    let of_primary = |_| ask(|flags| cuda.cuDevicePrimaryCtxGetState(device, flags, &mut 0));
    Ok(ask(|flags| cuda.cuCtxGetFlags(flags)).or_else(of_primary)? | CU_CTX_MAP_HOST)
}

#[cfg(since_12)]
unsafe fn init(cuda: &Driver, device: CUdevice, device_flags: u32, flags: u32) -> Result {
    const DEVICE_FLAGS_ARE_VALID: u32 = 1;
    valid(flags <= DEVICE_FLAGS_ARE_VALID)?;
    if flags == DEVICE_FLAGS_ARE_VALID {
        set_flags(cuda, device, device_flags)?;
    }
    context::primary(cuda, device).map(drop)
}
