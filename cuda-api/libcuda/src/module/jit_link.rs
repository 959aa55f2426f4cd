//! NVIDIA's nvJitLink API, over our linker, whose output keeps the PTX.
//!
//! Bindings look for these names in the process before they open NVIDIA's library, which makes machine code.

use std::ffi::CStr;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use cuda_types::*;
use parking_lot::Mutex;
use vkcuda::internal::image::Format;

use super::link::Inputs;
use crate::argument::{Argument, Out, list, read_file};
use crate::failure::{Failure, Result, invalid, unsupported, valid};
use crate::handles;

/// `nvJitLinkResult`.
#[repr(u32)]
enum Status {
    Success = 0,
    InvalidInput = 3,
    PtxCompile = 4,
    Internal = 6,
}

#[derive(Clone, Copy)]
#[repr(transparent)]
struct Handle(usize);

#[derive(Default)]
struct Linker {
    inputs: Mutex<Inputs>,
    errors: Mutex<String>,
}

handle_to!(Handle => Linker, else CUDA_ERROR_INVALID_HANDLE);

fn enter(call: impl FnOnce() -> Result) -> Status {
    match catch_unwind(AssertUnwindSafe(call)) {
        Ok(Ok(())) => Status::Success,
        Ok(Err(Failure { code: CUDA_ERROR_INVALID_PTX, .. })) => Status::PtxCompile,
        Ok(Err(Failure { code: CUDA_ERROR_INVALID_SOURCE, .. })) | Err(_) => Status::Internal,
        Ok(Err(_)) => Status::InvalidInput,
    }
}

/// Keeps the cause of a failure in the linker's error log.
fn with(handle: Handle, call: impl FnOnce(&Linker) -> Result) -> Status {
    enter(|| {
        let linker = Linker::find(handle)?;
        call(&linker).inspect_err(|failure| {
            linker.errors.lock().extend(failure.message.iter().flat_map(|(_, cause)| [cause, "\n"]));
        })
    })
}

impl Linker {
    /// `kind` is an `nvJitLinkInputType`.
    fn add(&self, kind: u32, data: &[u8]) -> Result {
        let kind = match (kind, Format::of(data)) {
            (1, _) => CU_JIT_INPUT_CUBIN,
            (2, _) | (10, Format::Text) => CU_JIT_INPUT_PTX,
            (3, _) => return unsupported("LTO-IR: compile to PTX, without link-time optimisation"),
            (4, _) | (10, _) => CU_JIT_INPUT_FATBINARY,
            (5, _) => CU_JIT_INPUT_OBJECT,
            (6, _) => CU_JIT_INPUT_LIBRARY,
            _ => return invalid(),
        };
        self.inputs.lock().add(kind, data)
    }

    fn cubin(&self) -> Result<Vec<u8>> {
        Ok(self.inputs.lock().complete()?.to_vec())
    }

    fn optimised(&self) -> Result<Vec<u8>> {
        unsupported("the outputs of link-time optimisation")
    }

    fn error_log(&self) -> Result<Vec<u8>> {
        Ok([self.errors.lock().as_bytes(), b"\0"].concat())
    }

    fn info_log(&self) -> Result<Vec<u8>> {
        Ok(vec![0])
    }
}

/// The first version, so that toolchains don't count on link-time optimisation.
#[unsafe(no_mangle)]
unsafe extern "system" fn nvJitLinkVersion(major: *mut u32, minor: *mut u32) -> Status {
    // SAFETY: the program passes null or room for each answer.
    enter(|| unsafe { Out::from_c(major)?.set(12).and(Out::from_c(minor)?.set(0)) })
}

/// The options only steer NVIDIA's compiler.
#[unsafe(no_mangle)]
unsafe extern "system" fn nvJitLinkCreate(
    out: *mut Handle,
    _count: u32,
    _options: *const *const c_char,
) -> Status {
    enter(|| {
        // SAFETY: the program passes null or room for the answer.
        let (out, handle) = (unsafe { Out::from_c(out) }?, handles::reserve());
        handles::insert(handle, None, Arc::new(Linker::default()));
        out.set(Handle(handle))
    })
}

#[unsafe(no_mangle)]
extern "system" fn nvJitLinkDestroy(handle: Option<&mut Handle>) -> Status {
    let handle = handle.map_or(Handle(0), |handle| std::mem::replace(handle, Handle(0)));
    enter(|| Linker::find(handle).map(|_| handles::remove(handle.0)))
}

#[unsafe(no_mangle)]
unsafe extern "system" fn nvJitLinkAddData(
    handle: Handle,
    kind: u32,
    data: *const u8,
    bytes: usize,
) -> Status {
    // SAFETY: the program gives the length of its data.
    with(handle, |linker| linker.add(kind, unsafe { list(data, bytes) }?))
}

#[unsafe(no_mangle)]
unsafe extern "system" fn nvJitLinkAddFile(handle: Handle, kind: u32, path: *const c_char) -> Status {
    // SAFETY: the program passes null or a string.
    with(handle, |linker| linker.add(kind, &read_file(unsafe { <&CStr>::from_c(path) }?)?))
}

#[unsafe(no_mangle)]
extern "system" fn nvJitLinkComplete(handle: Handle) -> Status {
    with(handle, |linker| linker.inputs.lock().complete().map(drop))
}

/// Each output has one function for its size, and one for its bytes.
macro_rules! outputs {
    ($($size:ident, $get:ident: $output:ident;)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "system" fn $size(handle: Handle, bytes: *mut usize) -> Status {
            // SAFETY: the program passes null or room for the answer.
            with(handle, |linker| unsafe { Out::from_c(bytes) }?.set(linker.$output()?.len()))
        }

        #[unsafe(no_mangle)]
        unsafe extern "system" fn $get(handle: Handle, out: *mut u8) -> Status {
            with(handle, |linker| {
                valid(!out.is_null())?;
                let output = linker.$output()?;
                // SAFETY: the program has room for the size that it was told.
                unsafe { out.copy_from(output.as_ptr(), output.len()) };
                Ok(())
            })
        }
    )*};
}

outputs! {
    nvJitLinkGetLinkedCubinSize, nvJitLinkGetLinkedCubin: cubin;
    nvJitLinkGetLinkedPtxSize, nvJitLinkGetLinkedPtx: optimised;
    nvJitLinkGetLinkedLTOIRSize, nvJitLinkGetLinkedLTOIR: optimised;
    nvJitLinkGetErrorLogSize, nvJitLinkGetErrorLog: error_log;
    nvJitLinkGetInfoLogSize, nvJitLinkGetInfoLog: info_log;
}
