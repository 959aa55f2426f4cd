//! The library's symbols, made from the table of entry points.

use std::cell::Cell;
use std::fmt::{Debug, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Once;

use cuda_types::*;
use log::Level;

use crate::argument::Argument;
use crate::failure::{Failure, Result};

thread_local! {
    /// What the null stream means in the call that this thread is in.
    static NULL_STREAM: Cell<CUstream> = const { Cell::new(CU_STREAM_LEGACY) };
}

pub fn null_stream() -> CUstream {
    NULL_STREAM.get()
}

/// One symbol, which `$function` serves.
macro_rules! export {
    (Refused $noun:ident $function:ident $symbol:ident $null_stream:ident ($($name:ident: $type:ty),* $(,)?)) => {
        #[unsafe(no_mangle)]
        unsafe extern "system" fn $symbol($(_: $type),*) -> CUresult {
            static TOLD: Once = Once::new();
            refuse(stringify!($symbol), &TOLD)
        }
    };
    ($state:ident $noun:ident $function:ident $symbol:ident $null_stream:ident ($($name:ident: $type:ty),* $(,)?)) => {
        #[unsafe(no_mangle)]
        unsafe extern "system" fn $symbol($($name: $type),*) -> CUresult {
            let result = enter(stringify!($symbol), $null_stream, || {
                prelude!($noun);
                #[allow(unused_unsafe, reason = "not every function has arguments")]
                // SAFETY: the program keeps the C function's contract.
                unsafe {
                    crate::$noun::$function($(Argument::from_c($name)?),*)
                }
            });
            if log::log_enabled!(Level::Trace) {
                trace(stringify!($symbol), &[$((stringify!($name), stringify!($type), &$name)),*], result);
            }
            result
        }
    };
}

/// Only the functions of the `driver` noun work before `cuInit`.
macro_rules! prelude {
    (driver) => {
        start_logging()
    };
    ($noun:ident) => {
        crate::driver::check_initialised()?
    };
}

macro_rules! export_all {
    ($($noun:ident { $(
        $(#[doc = $note:literal])* $state:ident $symbol:ident $arguments:tt since $since:literal
        $(, $twin:ident since $twin_since:literal)?;
    )* })*) => {
        $($(
            export!($state $noun $symbol $symbol CU_STREAM_LEGACY $arguments);
            $(export!($state $noun $symbol $twin CU_STREAM_PER_THREAD $arguments);)?
        )*)*

        /// The function of each of [`table::ENTRY_POINTS`].
        pub const ADDRESSES: &[*const c_void] = &[$($($symbol as _, $($twin as _,)?)*)*];
    };
}

entry_points!(export_all);

pub fn start_logging() {
    static STARTED: Once = Once::new();
    STARTED.call_once(vkcuda::internal::init_logging);
}

/// Runs a call, and lets no panic out of it.
#[inline]
pub fn enter(symbol: &str, null_stream: CUstream, call: impl FnOnce() -> Result) -> CUresult {
    NULL_STREAM.set(null_stream);
    match catch_unwind(AssertUnwindSafe(call)) {
        Ok(Ok(())) => CUDA_SUCCESS,
        Ok(Err(failure)) => report(symbol, failure),
        Err(_) => report(symbol, Failure::explained(CUDA_ERROR_UNKNOWN, "a bug in vkcuda stopped the call")),
    }
}

#[cold]
fn report(symbol: &str, Failure { code, message }: Failure) -> CUresult {
    if code == CUDA_ERROR_NOT_READY {
        return code;
    }
    start_logging();
    let (level, cause) =
        message.map_or((Level::Debug, String::new()), |(level, cause)| (level, format!(": {cause}")));
    let line = format!("{symbol}: {code}{cause}");
    log::log!(level, "{line}");
    // After a fork, another thread may have had the log's lock.
    if vkcuda::internal::check_process().is_ok() {
        crate::tools::keep_failure(&line);
    }
    code
}

#[cold]
fn refuse(symbol: &str, told: &Once) -> CUresult {
    start_logging();
    told.call_once(|| log::warn!("{symbol} is not supported"));
    log::trace!("{symbol}(...) = {CUDA_ERROR_NOT_SUPPORTED}");
    CUDA_ERROR_NOT_SUPPORTED
}

/// Each argument is its name, its type's name and its value.
#[cold]
fn trace(symbol: &str, arguments: &[(&str, &str, &dyn Debug)], result: CUresult) {
    let mut line = String::new();
    for (name, kind, value) in arguments {
        let separator = if line.is_empty() { "" } else { ", " };
        _ = match *kind {
            "CUdeviceptr" => write!(line, "{separator}{name}: {value:#x?}"),
            _ => write!(line, "{separator}{name}: {value:?}"),
        };
    }
    log::trace!("{symbol}({line}) = {result}");
}
