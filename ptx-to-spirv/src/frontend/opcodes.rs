//! Every opcode of PTX, and what becomes of it.

use super::matrices::{self, mma, wmma};
use super::values::{self, bits, compare, convert, float, integer, video};
use super::{Instruction, asynchronous, atomic, calls, control, memory, moves, surface, sync, texture};
use crate::error::{Error, Result};
use crate::ir::Builder;

pub type Handler = fn(&Builder, &mut Instruction) -> Result<()>;

/// One table yields the look-up and `docs/ptx.md`. A row is `opcodes => state handler, note`.
macro_rules! opcodes {
    ($($($name:literal)|+ => $state:ident $handler:path, $note:literal;)*) => {
        pub fn find(opcode: &str) -> Result<Handler> {
            match opcode {
                $($($name)|+ => Ok($handler),)*
                _ => Err(Error::invalid(format!("`{opcode}` is no PTX instruction"))),
            }
        }

        #[cfg(test)]
        pub const TABLE: &[(&[&str], &str, &str)] = &[$((&[$($name),+], stringify!($state), $note)),*];
    };
}

fn refuse(_: &Builder, i: &mut Instruction) -> Result<()> {
    Err(i.unsupported())
}

opcodes! {
    // Arithmetic.
    "add" | "sub" | "mul" | "mad" | "fma" => native values::arithmetic, "Rounding modes other than `.rn` take a few more operations. `.bf16` is emulated, and so are `.f16`, `.f64` and a fused `fma` where the device lacks them.";
    "div" | "rcp" | "sqrt" => native values::arithmetic, "`.rn` refines the device's estimate. The other rounding modes are software.";
    "abs" | "neg" | "min" | "max" => native values::arithmetic, "`min` and `max` of three sources are refused.";
    "rsqrt" | "sin" | "cos" | "lg2" | "ex2" => native values::arithmetic, "";
    "tanh" => emulated values::arithmetic, "From `ex2`.";
    "copysign" => native float::copysign, "";
    "rem" => native integer::divide, "Dividing by zero gives all ones, as for `div`.";
    "addc" | "subc" => emulated integer::add, "The carry is a predicate.";
    "madc" | "mul24" | "mad24" => emulated integer::multiply, "";
    "sad" => emulated integer::sad, "";
    "dp4a" => native integer::dot_product, "Emulated where the device has no integer dot product.";
    "dp2a" => emulated integer::dot_product, "";

    // Logic and bits.
    "and" | "or" | "xor" | "not" | "cnot" => native bits::logic, "";
    "lop3" => emulated bits::lop3, "";
    "shl" | "shr" => native bits::shift, "";
    "shf" => emulated bits::shf, "";
    "popc" | "clz" | "brev" => native bits::count, "";
    "bfind" => native bits::bfind, "";
    "bfe" => emulated bits::bfe, "";
    "bfi" => emulated bits::bfi, "";
    "bmsk" => emulated bits::bmsk, "";
    "szext" => emulated bits::szext, "";
    "fns" => emulated bits::fns, "";
    "prmt" => emulated bits::prmt, "";

    // Comparison, selection and conversion.
    "setp" => native compare::setp, "";
    "set" => native compare::set, "";
    "selp" => native compare::selp, "";
    "slct" => native compare::slct, "";
    "testp" => emulated compare::testp, "";
    "cvt" => native convert::cvt, "`.bf16`, `.tf32` and the 8-bit floats are emulated. Floats of 4 and 6 bits are refused.";

    // Video.
    "vadd" | "vsub" | "vabsdiff" | "vmin" | "vmax" | "vshl" | "vshr" | "vset" => emulated video::scalar, "";
    "vmad" => emulated video::vmad, "";
    "vadd2" | "vsub2" | "vavrg2" | "vabsdiff2" | "vmin2" | "vmax2" | "vset2" => emulated video::simd, "";
    "vadd4" | "vsub4" | "vavrg4" | "vabsdiff4" | "vmin4" | "vmax4" | "vset4" => emulated video::simd, "";

    // Data movement.
    "mov" => native moves::mov, "";
    "isspacep" => native moves::isspacep, "";
    "cvta" => native moves::cvta, "Shared and local memory each have a window among generic pointers.";
    "ld" | "ldu" => native memory::ld, "`.cv` and `.cg` are relaxed loads. Other cache operators are ignored.";
    "st" => native memory::st, "";
    "atom" | "red" => native atomic::atom, "A compare-and-swap loop where the device lacks the operation, and for `.inc`, `.dec` and 16-bit types.";
    "fence" | "membar" => native memory::fence, "`.sys` is the device's scope, and `.sc` is `.acq_rel`: Vulkan has nothing stronger.";
    "applypriority" | "discard" | "prefetch" | "prefetchu" | "pmevent" | "griddepcontrol" => ignored memory::hint, "Hints.";
    "nanosleep" => emulated sync::nanosleep, "Watches the subgroup's clock, and returns at once on a device without one.";
    "createpolicy" => ignored memory::createpolicy, "A hint.";

    // Control flow.
    "bra" => native control::bra, "";
    "brx" => native control::brx, "";
    "call" => native calls::call, "Inlined, or one shared copy. An indirect call tests each function whose address is taken.";
    "ret" => native control::ret, "";
    "exit" => native control::exit, "";
    "trap" | "brkpt" => emulated control::trap, "The thread ends, and the driver reports the fault.";
    "alloca" => emulated calls::alloca, "";
    "stacksave" => emulated calls::stacksave, "";
    "stackrestore" => emulated calls::stackrestore, "";

    // Warps and blocks.
    "bar" | "barrier" => native sync::bar, "Barriers with a thread count are scheduled in software. `.cluster` is refused.";
    "activemask" => native sync::activemask, "";
    "shfl" => native sync::shfl, "";
    "vote" => native sync::vote, "";
    "match" => emulated sync::r#match, "Shuffles and votes.";
    "redux" => emulated sync::redux, "Shuffles.";

    // Asynchronous copies and matrices.
    "cp" => emulated asynchronous::cp, "`cp.async` copies at once. `.bulk` is refused.";
    "mbarrier" => emulated asynchronous::mbarrier, "Atomics in shared memory. Transaction counts and `.try_wait` are refused.";
    "ldmatrix" => emulated matrices::moves::ldmatrix, "";
    "movmatrix" => emulated matrices::moves::movmatrix, "";
    "mma" => emulated mma::mma, "Shuffles and ordinary arithmetic, sparse forms too, or [the device's matrices](architecture.md#matrices). The shapes and types after sm_80 are refused.";
    "wmma" => emulated wmma::wmma, "As `mma`. Fragments have NVIDIA's layouts.";

    // Textures and surfaces.
    "tex" => emulated texture::tex, "Sampled in software. Multisampled textures and separate samplers, which CUDA lacks, are refused.";
    "tld4" => emulated texture::tld4, "As `tex`.";
    "txq" | "suq" => emulated texture::query, "Sizes, `.array_size`, `.num_mipmap_levels` and `.normalized_coords`. The others are refused, as by NVIDIA.";
    "istypep" => emulated texture::istypep, "";
    "suld" => emulated surface::suld, "A bounds check and a load.";
    "sust" => emulated surface::sust, "A bounds check and a store.";
    "sured" => emulated surface::sured, "A bounds check and an atomic operation.";

    // After sm_80.
    "clusterlaunchcontrol" | "elect" | "getctarank" | "mapa" | "multimem" | "setmaxnreg" | "stmatrix" | "tcgen05" | "tensormap"
        | "wgmma" => refused refuse, "Newer than sm_80.";
}
