//! Entry points for launches.

rows! { launch_rows:
    Done cuLaunchKernel(
        f: CUfunction, grid_dim_x: u32, grid_dim_y: u32, grid_dim_z: u32, block_dim_x: u32, block_dim_y: u32,
        block_dim_z: u32, shared_mem_bytes: u32, stream: CUstream, kernel_params: *mut *mut c_void,
        extra: *mut *mut c_void,
    ) since 4000, cuLaunchKernel_ptsz since 7000;
    /// Without clusters.
    Done cuLaunchKernelEx(
        config: *const CUlaunchConfig, f: CUfunction, kernel_params: *mut *mut c_void,
        extra: *mut *mut c_void,
    ) since 11060, cuLaunchKernelEx_ptsz since 11060;
    /// One block for each multiprocessor at most. Where Vulkan doesn't count them (Intel), one in all, and the attribute is off.
    Done cuLaunchCooperativeKernel(
        f: CUfunction, grid_dim_x: u32, grid_dim_y: u32, grid_dim_z: u32, block_dim_x: u32, block_dim_y: u32,
        block_dim_z: u32, shared_mem_bytes: u32, stream: CUstream, kernel_params: *mut *mut c_void,
    ) since 9000, cuLaunchCooperativeKernel_ptsz since 9000;
    Refused cuLaunchCooperativeKernelMultiDevice(
        launch_params_list: *mut CUDA_LAUNCH_PARAMS, num_devices: u32, flags: u32,
    ) since 9000;
    Done cuLaunchHostFunc(
        stream: CUstream, function: CUhostFn, user_data: *mut c_void,
    ) since 10000, cuLaunchHostFunc_ptsz since 10000;
    Done cuFuncSetBlockShape(hfunc: CUfunction, x: i32, y: i32, z: i32) since 2000;
    Done cuFuncSetSharedSize(hfunc: CUfunction, bytes: u32) since 2000;
    Done cuParamSetSize(hfunc: CUfunction, numbytes: u32) since 2000;
    Done cuParamSeti(hfunc: CUfunction, offset: i32, value: u32) since 2000;
    Done cuParamSetf(hfunc: CUfunction, offset: i32, value: f32) since 2000;
    Done cuParamSetv(hfunc: CUfunction, offset: i32, ptr: *mut c_void, numbytes: u32) since 2000;
    Done cuLaunch(f: CUfunction) since 2000;
    Done cuLaunchGrid(f: CUfunction, grid_width: i32, grid_height: i32) since 2000;
    Done cuLaunchGridAsync(f: CUfunction, grid_width: i32, grid_height: i32, stream: CUstream) since 2000;
}
