//! What the device can do, and what the caller wants.

/// The capabilities of a Vulkan device, as plain data.
///
/// Every target has Vulkan 1.2 with `shaderInt64`, `bufferDeviceAddress`, `storageBuffer8BitAccess`,
/// `storageBuffer16BitAccess`, `vulkanMemoryModel` with device scope, and basic, vote, ballot and
/// shuffle subgroup operations. The default has nothing more: start from it and set what you have.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Target {
    /// The subgroup size that pipelines run at. Ask Vulkan for 32 wherever it lets you.
    pub subgroup_size: u32,
    /// Pipelines can require full subgroups (`computeFullSubgroups`).
    pub full_subgroups: bool,
    /// `VK_KHR_shader_maximal_reconvergence`.
    pub maximal_reconvergence: bool,
    /// `shaderFloat16` with `shaderInt16`.
    pub float16: bool,
    /// `shaderFloat64`.
    pub float64: bool,
    /// `Fma` rounds once on 32-bit floats. Vulkan has no query for it: run a probe.
    pub fused_fma_f32: bool,
    /// `Fma` rounds once on 16-bit floats.
    pub fused_fma_f16: bool,
    /// `Fma` rounds once on 64-bit floats.
    pub fused_fma_f64: bool,
    /// `OpFDiv` with `NoContraction` is correctly rounded on 32-bit floats. Run a probe.
    pub exact_division_f32: bool,
    /// `OpFDiv` with `NoContraction` is correctly rounded on 64-bit floats.
    pub exact_division_f64: bool,
    /// `Sqrt` with `NoContraction` is correctly rounded on 32-bit floats.
    pub exact_sqrt_f32: bool,
    /// `Sqrt` with `NoContraction` is correctly rounded on 64-bit floats.
    pub exact_sqrt_f64: bool,
    /// `RoundEven`, `Floor` and `Ceil` follow IEEE 754 on 32-bit floats. Run a probe.
    pub exact_rounding_to_whole: bool,
    /// Converting a 32-bit float to a 32-bit integer saturates, and NaN gives zero. Run a probe.
    pub saturating_conversion: bool,
    /// `Exp2` is as accurate as PTX's `ex2.approx`. Vulkan promises less: run a probe.
    pub accurate_exp2: bool,
    /// `Log2` is as accurate as `lg2.approx`.
    pub accurate_log2: bool,
    /// `Sin` and `Cos` are as accurate as `sin.approx` and `cos.approx`.
    pub accurate_sin_cos: bool,
    /// Sums of the high words of `OpUMulExtended` and `OpSMulExtended` are right. Run a probe.
    pub exact_high_products: bool,
    /// `shaderDenormPreserveFloat16`.
    pub denorm_preserve_f16: bool,
    /// `shaderDenormPreserveFloat32`.
    pub denorm_preserve_f32: bool,
    /// `shaderDenormPreserveFloat64`.
    pub denorm_preserve_f64: bool,
    /// `shaderSignedZeroInfNanPreserveFloat32`, and `Float16` and `Float64` if the target has such floats.
    pub signed_zero_inf_nan_preserve: bool,
    /// `shaderRoundingModeRTEFloat32`, and `Float16` and `Float64` if the target has such floats.
    pub round_to_nearest_even: bool,
    /// `f32` and `f64` round to nearest without being asked. Run a probe.
    pub nearest_by_default: bool,
    /// `VK_KHR_workgroup_memory_explicit_layout`, with its 8- and 16-bit accesses.
    pub explicit_shared_layout: bool,
    /// `shaderBufferInt64Atomics`.
    pub buffer_int64_atomics: bool,
    /// `shaderSharedInt64Atomics`.
    pub shared_int64_atomics: bool,
    /// `shaderBufferFloat32AtomicAdd`.
    pub buffer_f32_atomic_add: bool,
    /// `shaderBufferFloat64AtomicAdd`.
    pub buffer_f64_atomic_add: bool,
    /// `shaderSharedFloat32AtomicAdd`.
    pub shared_f32_atomic_add: bool,
    /// `shaderSharedFloat64AtomicAdd`.
    pub shared_f64_atomic_add: bool,
    /// `shaderIntegerDotProduct`.
    pub integer_dot_product: bool,
    /// `VK_KHR_cooperative_matrix` with 16x16x16 products of `f16` into `f32`, in a subgroup.
    pub cooperative_matrices: bool,
    /// It has 16x8x16 products too, and each lane holds the elements that PTX's `mma` says, a row at a time (for B,
    /// a column). Run a probe.
    pub mma_layouts: bool,
    /// `shaderSubgroupClock`.
    pub subgroup_clock: bool,
    /// `shaderDeviceClock`.
    pub device_clock: bool,
    /// `maxPushConstantsSize`.
    pub max_push_constant_bytes: u32,
    /// What the driver tells programs, and so what `%nsmid` reads.
    pub multiprocessors: u32,
    /// A load whose address all lanes share may run even in a branch that none of them takes, so that
    /// `if (p) x = *p` faults. Lavapipe 26 does this in short branches.
    pub runs_untaken_loads: bool,
}

impl Default for Target {
    fn default() -> Self {
        Self {
            subgroup_size: 32,
            full_subgroups: false,
            maximal_reconvergence: false,
            float16: false,
            float64: false,
            fused_fma_f32: false,
            fused_fma_f16: false,
            fused_fma_f64: false,
            exact_division_f32: false,
            exact_division_f64: false,
            exact_sqrt_f32: false,
            exact_sqrt_f64: false,
            exact_rounding_to_whole: false,
            saturating_conversion: false,
            accurate_exp2: false,
            accurate_log2: false,
            accurate_sin_cos: false,
            exact_high_products: false,
            denorm_preserve_f16: false,
            denorm_preserve_f32: false,
            denorm_preserve_f64: false,
            signed_zero_inf_nan_preserve: false,
            round_to_nearest_even: false,
            nearest_by_default: false,
            explicit_shared_layout: false,
            buffer_int64_atomics: false,
            shared_int64_atomics: false,
            buffer_f32_atomic_add: false,
            buffer_f64_atomic_add: false,
            shared_f32_atomic_add: false,
            shared_f64_atomic_add: false,
            integer_dot_product: false,
            cooperative_matrices: false,
            mma_layouts: false,
            subgroup_clock: false,
            device_clock: false,
            max_push_constant_bytes: 128,
            multiprocessors: 1,
            runs_untaken_loads: false,
        }
    }
}

/// The choices that are the caller's, not the device's.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Options {
    /// How exact floating point is.
    pub float_mode: FloatMode,
    /// How a global pointer becomes a buffer device address.
    pub addressing: Addressing,
    /// Keep each block's shared memory in [`LaunchInput::Scratch`](crate::LaunchInput::Scratch).
    /// For launches that need more workgroup memory than the device has.
    pub shared_in_scratch: bool,
    /// `CU_LIMIT_STACK_SIZE`, for kernels that recurse or use `alloca`. 1024 if not given.
    pub stack_bytes: Option<u32>,
    /// Internal: test each access first, against the vkcuda driver's table of allocations.
    #[doc(hidden)]
    pub checked: bool,
    /// A promise that every launch's `%ntid.x` is a multiple of 32, and its block of the subgroup size. Kernels
    /// with warp operations are smaller for it, and some are much faster.
    pub whole_warps: bool,
    /// Internal: textures and surfaces may be block-compressed or 10:10:10:2, which takes much more code.
    #[doc(hidden)]
    pub packed_textures: bool,
}

/// How closely floating point follows PTX where Vulkan promises less.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FloatMode {
    /// Results in the normal range are exact. Subnormals follow the device where it can't keep them.
    #[default]
    Default,
    /// Bit-exact IEEE results on every device.
    Strict,
    /// The device's own arithmetic throughout.
    Fast,
}

/// How a global pointer, as the program sees it, becomes a buffer device address.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Addressing {
    /// They are the same number.
    #[default]
    Identity,
    /// Add [`LaunchShape::address_offset`](crate::LaunchShape::address_offset).
    Offset,
    /// As `Offset`, but first look the pointer up in the driver's table of registered host memory.
    #[doc(hidden)]
    Table,
}
