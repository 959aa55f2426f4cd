//! CUDA's maths functions keep the bounds in its programming guide, in the default floating-point mode.

use crate::sweep::{F32, F64, Format, float_pairs};
use crate::toolkit_ptx;
use crate::{Case, Shape, Trial};

/// The name, the host's function, and the bounds in last places for `float` and for `double`.
type Function = (&'static str, fn(f64, f64) -> f64, u64, u64);

const FUNCTIONS: &[Function] = &[
    ("sqrt", |a, _| a.sqrt(), 0, 0),
    ("rsqrt", |a, _| a.sqrt().recip(), 2, 1),
    ("cbrt", |a, _| libm::cbrt(a), 1, 1),
    ("hypot", libm::hypot, 3, 2),
    ("pow", libm::pow, 4, 2),
    ("fmod", libm::fmod, 0, 0),
    ("remainder", libm::remainder, 0, 0),
    ("exp", |a, _| libm::exp(a), 2, 1),
    ("exp2", |a, _| libm::exp2(a), 2, 1),
    ("exp10", |a, _| libm::pow(10.0, a), 2, 1),
    ("expm1", |a, _| libm::expm1(a), 1, 1),
    ("log", |a, _| libm::log(a), 1, 1),
    ("log2", |a, _| libm::log2(a), 1, 1),
    ("log10", |a, _| libm::log10(a), 2, 1),
    ("log1p", |a, _| libm::log1p(a), 1, 1),
    ("sin", |a, _| libm::sin(a), 2, 2),
    ("cos", |a, _| libm::cos(a), 2, 2),
    ("tan", |a, _| libm::tan(a), 4, 2),
    ("asin", |a, _| libm::asin(a), 2, 2),
    ("acos", |a, _| libm::acos(a), 2, 2),
    ("atan", |a, _| libm::atan(a), 2, 2),
    ("atan2", libm::atan2, 3, 2),
    ("sinh", |a, _| libm::sinh(a), 3, 2),
    ("cosh", |a, _| libm::cosh(a), 2, 1),
    ("tanh", |a, _| libm::tanh(a), 2, 1),
    ("asinh", |a, _| libm::asinh(a), 3, 3),
    ("acosh", |a, _| if a < 1.0 { f64::NAN } else { libm::acosh(a) }, 4, 3),
    ("atanh", |a, _| libm::atanh(a), 3, 2),
    ("erf", |a, _| libm::erf(a), 2, 2),
    ("erfc", |a, _| libm::erfc(a), 4, 5),
    ("tgamma", |a, _| libm::tgamma(a), 5, 10),
    ("round", |a, _| a.round(), 0, 0),
    ("fdim", libm::fdim, 0, 0),
];

pub fn cases() -> Vec<Case> {
    let both = |&(name, host, single, double): &Function| {
        // The host's doubles are up to a last place out themselves, except where they are exact.
        let double = double + double.min(1);
        [(format!("{name}f"), F32, single), (name.to_owned(), F64, double)].map(|(name, format, bound)| {
            Case::new(name.clone(), move |t| check(t, &name, format, host, bound)).on_request()
        })
    };
    FUNCTIONS.iter().flat_map(both).collect()
}

/// Runs the function on the device. Floats of either format travel as the bits in a `u64`.
fn apply(t: &Trial, name: &str, format: Format, operands: &[Vec<u64>]) -> Vec<u64> {
    let (gpu, width, rows) = (t.gpu(), format.bits() as usize / 8, operands[0].len());
    let pack = |column: &[u64]| {
        Vec::from_iter(column.iter().flat_map(|bits| bits.to_le_bytes().into_iter().take(width)))
    };
    let (a, b, out) =
        (gpu.upload(&pack(&operands[0])), gpu.upload(&pack(&operands[1])), gpu.zeroed::<u8>(rows * width));
    let module = gpu.module(&toolkit_ptx("maths"));
    module.kernel(&format!("apply_{name}")).launch(Shape::linear(rows as u32 / 128, 128), &[&out, &a, &b]);
    out.read()
        .chunks(width)
        .map(|bytes| bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte)))
        .collect()
}

fn check(t: &mut Trial, name: &str, format: Format, host: fn(f64, f64) -> f64, bound: u64) {
    let operands = float_pairs(format);
    let results = apply(t, name, format, &operands);
    // Neighbouring floats are neighbouring numbers on this scale.
    let rank = |bits: u64| (bits & !format.sign()) as i128 * if bits & format.sign() == 0 { 1 } else { -1 };
    let mut wrong =
        results.iter().zip(operands[0].iter().zip(&operands[1])).filter_map(|(&result, (&a, &b))| {
            let [x, y, actual] = [a, b, result].map(|bits| format.decode(bits));
            let exact = host(x, y);
            let expected = if format == F32 { (exact as f32).to_bits().into() } else { exact.to_bits() };
            // The default mode lets subnormals follow the device.
            let excused = [a, b, expected].into_iter().any(|bits| format.is_subnormal(bits));
            let close = rank(result).abs_diff(rank(expected)) <= bound.into();
            let right =
                if exact.is_nan() || actual.is_nan() { exact.is_nan() && actual.is_nan() } else { close };
            (!excused && !right).then(|| format!("{name}({x:e}, {y:e}) gave {actual:e}, not {exact:e}"))
        });
    let verdict = wrong.next().map(|first| format!("{} rows out of bounds: {first}", wrong.count() + 1));
    t.observe("results", format_args!("{}", verdict.as_deref().unwrap_or("within bounds")));
}
