//! Finds out by running a kernel what Vulkan has no query for: how good the device's arithmetic is.

use std::f64::consts::TAU;
use std::sync::Arc;

use ptx_to_spirv::Target;
use vk_backend::{CacheKey, DeviceKind};

use super::probe_matrices::has_mma_layouts;
use super::{Kernel, Launch, Program};
use crate::context::Context;
use crate::device::Device;
use crate::memory::MemoryKind;
use crate::stream::Operation;
use crate::{ErrorKind, Result};

/// Each thread turns its `%x` and `%y` into a new `%x`, in place.
const SOURCE: &str = "
.version 7.0
.target sm_80
.address_size 64
.entry probe(.param .u64 samples) {
    .reg .u64 %sample;
    .reg .u32 %index;
    .reg .b16 %half;
    .reg .TYPE %x, %y;
    ld.param.u64 %sample, [samples];
    mad.lo.u32 %index, %ctaid.x, %ntid.x, %tid.x;
    mad.wide.u32 %sample, %index, 16, %sample;
    ld.global.TYPE %x, [%sample];
    ld.global.TYPE %y, [%sample+8];
    BODY
    st.global.TYPE [%sample], %x;
    ret;
}";

const BLOCK: u32 = 64;
const SAMPLES: u32 = 128 * BLOCK;

struct Probe {
    capability: fn(&mut Target) -> &mut bool,
    /// On `f64`, not `f32`.
    double: bool,
    body: &'static str,
    /// The operands of each sample.
    operands: fn(u32) -> [f64; 2],
    /// Whether this result will do for these operands.
    accepts: fn([f64; 2], f64) -> bool,
}

/// Multiples of the golden ratio spread evenly over [0, 1).
fn fraction(index: u32) -> f64 {
    u64::from(index).wrapping_mul(0x9e37_79b9_7f4a_7c15) as f64 / 2f64.powi(64)
}

/// Every other pair has its quotient and root a hair from halfway between two floats. The rest range
/// over the exponents.
fn hard_operands(index: u32, epsilon: f64, reach: f64) -> [f64; 2] {
    let (odd, anywhere) = (f64::from(index), |index| ((2.0 * fraction(index) - 1.0) * reach).exp2());
    match index % 2 {
        0 => [anywhere(index), anywhere(index * index + 1)],
        _ => [1.0 + odd * epsilon, 1.0 - odd * epsilon / 2.0],
    }
}

/// Whether the result is the host's, wherever that is normal.
fn is_single(result: f64, exact: f32) -> bool {
    result == f64::from(exact) || exact.abs() <= f32::MIN_POSITIVE
}

/// The bounds on approximations are PTX's, with a little room where NVIDIA's own hardware needs it.
const PROBES: [Probe; 20] = [
    Probe {
        capability: |target| &mut target.nearest_by_default,
        double: false,
        body: "mul.rn.f32 %y, %y, %y; mov.b32 %index, %x; cvt.rn.f32.u32 %x, %index; fma.rn.f32 %x, %x, 0f30800000, %y;",
        operands: |index| [1.0 + fraction(index), 1.0 + fraction(3 * index)],
        accepts: |[x, y], result| {
            result == f64::from((x as f32).to_bits() as f32 / 2f32.powi(30) + y as f32 * y as f32)
        },
    },
    Probe {
        capability: |target| &mut target.nearest_by_default,
        double: true,
        body: "{ .reg .f32 %z; cvt.rn.f32.f64 %z, %y; cvt.f64.f32 %y, %z; } mul.rn.f64 %x, %x, %x; add.rn.f64 %x, %x, %y;",
        operands: |index| [1.0 + fraction(index), fraction(index + 1)],
        accepts: |[x, y], result| result == x * x + f64::from(y as f32),
    },
    // The product is halfway between two halves, and the addend too small for an `f32` to notice.
    Probe {
        capability: |target| &mut target.fused_fma_f16,
        double: false,
        body: "cvt.rn.f16.f32 %half, %x; fma.rn.f16 %half, %half, 0x3C01, 0x8400; cvt.f32.f16 %x, %half;",
        operands: |_| [24576.0, 0.0],
        accepts: |_, result| result == 24592.0,
    },
    // A product less its own rounding is zero, unless it is fused.
    Probe {
        capability: |target| &mut target.fused_fma_f32,
        double: false,
        body: "fma.rn.f32 %x, %x, %x, %y;",
        operands: |_| [1.0 + 2f64.powi(-13), -1.0 - 2f64.powi(-12)],
        accepts: |_, result| result > 0.0,
    },
    Probe {
        capability: |target| &mut target.fused_fma_f64,
        double: true,
        body: "fma.rn.f64 %x, %x, %x, %y;",
        operands: |_| [1.0 + 2f64.powi(-28), -1.0 - 2f64.powi(-27)],
        accepts: |_, result| result > 0.0,
    },
    Probe {
        capability: |target| &mut target.exact_division_f32,
        double: false,
        body: "div.rn.f32 %x, %x, %y;",
        operands: |index| hard_operands(index, f32::EPSILON.into(), 126.0),
        accepts: |[x, y], result| is_single(result, x as f32 / y as f32),
    },
    Probe {
        capability: |target| &mut target.exact_division_f64,
        double: true,
        body: "div.rn.f64 %x, %x, %y;",
        operands: |index| hard_operands(index, f64::EPSILON, 1022.0),
        accepts: |[x, y], result| result == x / y || x / y <= f64::MIN_POSITIVE,
    },
    // Only the driver knows the block's size, so it folds these three by itself.
    Probe {
        capability: |target| &mut target.exact_division_f32,
        double: false,
        body: "shr.u32 %index, %ntid.x, 11; cvt.rn.f32.u32 %x, %index; div.rn.f32 %x, %x, %y;",
        operands: |_| [1.0, -3.0],
        accepts: |_, result| result == 0.0 && result.is_sign_negative(),
    },
    Probe {
        capability: |target| &mut target.exact_division_f64,
        double: true,
        body: "shr.u32 %index, %ntid.x, 11; cvt.rn.f64.u32 %x, %index; div.rn.f64 %x, %x, %y;",
        operands: |_| [1.0, -3.0],
        accepts: |_, result| result == 0.0 && result.is_sign_negative(),
    },
    Probe {
        capability: |target| &mut target.saturating_conversion,
        double: false,
        body: "cvt.rn.f32.u32 %x, %ntid.x; mul.f32 %x, %x, 1e20; cvt.rzi.s32.f32 %index, %x; cvt.rn.f32.s32 %x, %index;",
        operands: |_| [0.0, 0.0],
        accepts: |_, result| is_whole(result, i32::MAX.into()),
    },
    Probe {
        capability: |target| &mut target.exact_sqrt_f32,
        double: false,
        body: "sqrt.rn.f32 %x, %x;",
        operands: |index| hard_operands(index, f32::EPSILON.into(), 126.0),
        accepts: |[x, _], result| is_single(result, (x as f32).sqrt()),
    },
    Probe {
        capability: |target| &mut target.exact_sqrt_f64,
        double: true,
        body: "sqrt.rn.f64 %x, %x;",
        operands: |index| hard_operands(index, f64::EPSILON, 1022.0),
        accepts: |[x, _], result| result == x.sqrt(),
    },
    Probe {
        capability: |target| &mut target.exact_rounding_to_whole,
        double: false,
        body: "cvt.rni.f32.f32 %x, %x;",
        operands: |index| [f64::from(index) + 0.5, 0.0],
        accepts: |[x, _], result| result == x.round_ties_even(),
    },
    Probe {
        capability: |target| &mut target.exact_rounding_to_whole,
        double: false,
        body: "cvt.rpi.f32.f32 %x, %x;",
        operands: |_| [-0.5, 0.0],
        accepts: |_, result| result == 0.0 && result.is_sign_negative(),
    },
    Probe {
        capability: |target| &mut target.saturating_conversion,
        double: false,
        body: "cvt.rzi.s32.f32 %index, %x; cvt.rn.f32.s32 %x, %index;",
        operands: out_of_range,
        accepts: |[x, _], result| is_whole(result, (x as i32).into()),
    },
    Probe {
        capability: |target| &mut target.saturating_conversion,
        double: false,
        body: "cvt.rzi.u32.f32 %index, %x; cvt.rn.f32.u32 %x, %index;",
        operands: out_of_range,
        accepts: |[x, _], result| is_whole(result, (x as u32).into()),
    },
    Probe {
        capability: |target| &mut target.accurate_exp2,
        double: false,
        body: "ex2.approx.f32 %x, %x;",
        operands: |index| [-fraction(index), 0.0],
        accepts: |[x, _], result| (result - x.exp2()).abs() <= 2.5 * 2f64.powi(-24),
    },
    Probe {
        capability: |target| &mut target.accurate_log2,
        double: false,
        body: "lg2.approx.f32 %x, %x;",
        operands: |index| [(8.0 * fraction(index) - 4.0).exp2(), 0.0],
        accepts: |[x, _], result| (result - x.log2()).abs() <= 2f64.powf(-21.5) * x.log2().abs().max(1.0),
    },
    Probe {
        capability: |target| &mut target.accurate_sin_cos,
        double: false,
        body: "sin.approx.f32 %x, %x;",
        operands: |index| [(2.0 * fraction(index) - 1.0) * TAU, 0.0],
        accepts: |[x, _], result| (result - x.sin()).abs() <= 2f64.powi(-20),
    },
    Probe {
        capability: |target| &mut target.exact_high_products,
        double: false,
        body: ".reg .b32 %a, %b, %sum; mov.b32 %a, %x; mov.b32 %b, %y; mov.b32 %sum, %y;
            mad.hi.u32 %sum, %a, %b, %sum; mad.hi.u32 %sum, %a, %b, %sum; mad.hi.u32 %sum, %a, %b, %sum;
            mad.hi.u32 %sum, %a, %b, %sum; mad.hi.u32 %sum, %a, %b, %sum; mad.hi.u32 %sum, %a, %b, %sum;
            shr.u32 %sum, %sum, 8; cvt.rn.f32.u32 %x, %sum;",
        operands: |index| [1.0 + fraction(index), 1.0 + fraction(3 * index)],
        accepts: |operands, result| {
            let [x, y] = operands.map(|operand| u64::from((operand as f32).to_bits()));
            result == ((y + 6 * ((x * y) >> 32)) >> 8) as f64
        },
    },
];

fn out_of_range(index: u32) -> [f64; 2] {
    const OPERANDS: [f64; 8] = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 3e9, -3e9, 5e9, -1.5, 1e30];
    [OPERANDS[index as usize % OPERANDS.len()], 0.0]
}

fn is_whole(result: f64, exact: f64) -> bool {
    result == f64::from(exact as f32)
}

/// Takes out of `claimed` what the device turns out to lack.
pub(crate) fn probe(device: &'static Device, mut claimed: Target) -> Result<Target> {
    // No profile promises these, so under one the usual sequences run.
    let unrestricted = device.config.profile.is_none();
    [claimed.exact_division_f32, claimed.exact_sqrt_f32, claimed.saturating_conversion] = [unrestricted; 3];
    claimed.nearest_by_default = unrestricted && claimed.float64;
    claimed.exact_division_f64 = unrestricted && claimed.float64;
    // A GPU has no such instruction, and our sequence is quicker than NVIDIA's.
    claimed.exact_sqrt_f64 = claimed.exact_division_f64 && device.identity().kind == DeviceKind::Cpu;
    let cache = device.config.cache.as_ref();
    let key = CacheKey::of(("probe", device.identity().compiler(), &claimed));
    let answers = match cache.and_then(|cache| cache.get(key)) {
        Some(bytes) if bytes.len() == PROBES.len() => bytes.iter().map(|&byte| Some(byte != 0)).collect(),
        _ => {
            let context = Context::new(device)?;
            let answers =
                PROBES.iter().map(|probe| probe.ask(&context, &claimed)).collect::<Result<Vec<_>>>()?;
            let bytes: Option<Vec<u8>> = answers.iter().map(|answer| answer.map(u8::from)).collect();
            if let (Some(cache), Some(bytes)) = (cache, bytes) {
                cache.put(key, &bytes);
            }
            answers
        }
    };
    let mut target = claimed;
    for (probe, answer) in PROBES.iter().zip(answers) {
        // A driver that only compiles runs nothing, and then a profile knows better.
        *(probe.capability)(&mut target) &= answer.unwrap_or(device.config.profile.is_some());
    }
    target.mma_layouts =
        target.cooperative_matrices && target.mma_layouts && has_mma_layouts(device, &target)?;
    log::debug!("{target:?}");
    Ok(target)
}

impl Probe {
    /// `None` if the kernel gave no answer.
    fn ask(&self, context: &Context, claimed: &Target) -> Result<Option<bool>> {
        if !*(self.capability)(&mut claimed.clone()) {
            return Ok(Some(false));
        }
        let encode = |x: f64| if self.double { x.to_bits() } else { (x as f32).to_bits().into() };
        let decode =
            |bits| if self.double { f64::from_bits(bits) } else { f32::from_bits(bits as u32).into() };
        let samples: Vec<_> = (0..SAMPLES).map(|index| (self.operands)(index).map(encode)).collect();
        let accepts =
            |(sample, [result, _]): (&[u64; 2], [u64; 2])| (self.accepts)(sample.map(decode), decode(result));
        match self.run(context, claimed, &samples) {
            Ok(results) if results == samples => Ok(None),
            Ok(results) => Ok(Some(samples.iter().zip(results).all(accepts))),
            Err(error) if error.kind() == ErrorKind::CompilationFailed => {
                log::warn!("can't probe the device's arithmetic: {error}");
                Ok(None)
            }
            Err(error) => Err(error),
        }
    }

    fn run(&self, context: &Context, claimed: &Target, operands: &[[u64; 2]]) -> Result<Vec<[u64; 2]>> {
        let text = SOURCE.replace("TYPE", if self.double { "f64" } else { "f32" }).replace("BODY", self.body);
        let source = ptx_to_spirv::Module::parse(text.as_bytes())?;
        let kernel = Kernel::with_target(&Program::new(context, Arc::new(source))?, 0, Some(claimed.clone()));
        let samples = context.allocate(size_of_val(operands) as u64, MemoryKind::Pinned, 0)?;
        let (first, parameters) = (samples.pointer() as *mut [u64; 2], samples.pointer().to_le_bytes());
        let launch = Launch::new(&kernel, [SAMPLES / BLOCK, 1, 1], [BLOCK, 1, 1], &parameters);
        // SAFETY: the samples are mapped and ours, the kernel writes only to them, and they are read after the wait.
        unsafe {
            first.copy_from(operands.as_ptr(), operands.len());
            context.legacy_stream().enqueue(&Operation::Launch(launch))?;
            context.synchronize()?;
            Ok(std::slice::from_raw_parts(first, operands.len()).to_vec())
        }
    }
}
