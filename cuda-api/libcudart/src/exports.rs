//! Turns rows into symbols, and checks the pointers that programs pass.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Once;

use cuda_types::*;

use crate::error;

pub type Result<T = ()> = std::result::Result<T, CUresult>;

/// Declares symbols that first call the named function of [`crate::context`], and so get the driver.
///
/// A row is a symbol, its twin for per-thread default streams if it has one, and its arguments. Then comes
/// either `= cuFunction`, which takes the same arguments, or `=> expression`.
macro_rules! exports {
    ($start:ident |$cuda:ident| $(
        $(#[$attribute:meta])* $symbol:ident $(, $twin:ident)? ($($arguments:tt)*)
        $(= $function:ident)? $(=> $body:expr)?;
    )*) => {$(
        $(#[$attribute])*
        const _: () = {
            export!($start $cuda [$symbol $($twin)?] ($($arguments)*) [$(= $function)? $(=> $body)?]);
        };
    )*};
}

macro_rules! export {
    ($start:ident $cuda:ident [$symbol:ident $($twin:ident)?] $arguments:tt $work:tt) => {
        export!($symbol legacy $start $cuda $arguments $work);
        $(export!($twin per_thread $start $cuda $arguments $work);)?
    };
    (
        $symbol:ident $streams:ident $start:ident $cuda:ident ($($name:ident: $type:ty),* $(,)?)
        [= $function:ident]
    ) => {
        export!($symbol $streams $start $cuda ($($name: $type),*) [=> $cuda.$function($($name),*)]);
    };
    (
        $symbol:ident $streams:ident $start:ident $cuda:ident ($($name:ident: $type:ty),* $(,)?)
        [=> $body:expr]
    ) => {
        #[unsafe(no_mangle)]
        unsafe extern "system" fn $symbol($($name: $type),*) -> CUresult {
            crate::exports::enter(|| {
                let $cuda = &crate::context::$start()?.$streams;
                crate::exports::Outcome::check($body)
            })
        }
    };
}

/// Declares symbols that only have to resolve.
macro_rules! refused {
    ($($(#[$attribute:meta])* $symbol:ident),* $(,)?) => {$(
        $(#[$attribute])*
        #[unsafe(no_mangle)]
        extern "system" fn $symbol() -> CUresult {
            static TOLD: std::sync::Once = std::sync::Once::new();
            crate::exports::refuse(stringify!($symbol), &TOLD)
        }
    )*};
}

/// Runs a call, keeps its failure for `cudaGetLastError`, and lets no panic out.
pub fn enter(call: impl FnOnce() -> Result) -> CUresult {
    match catch_unwind(AssertUnwindSafe(call)).unwrap_or(Err(CUDA_ERROR_UNKNOWN)) {
        Ok(()) => CUDA_SUCCESS,
        Err(code) => error::note(code),
    }
}

pub fn refuse(symbol: &str, told: &Once) -> CUresult {
    told.call_once(|| error::tell(format_args!("warning: {symbol} is not supported")));
    error::note(CUDA_ERROR_NOT_SUPPORTED)
}

/// What the driver returns, or what a function here does.
pub trait Outcome {
    fn check(self) -> Result;
}

impl Outcome for CUresult {
    fn check(self) -> Result {
        self.into_result()
    }
}

impl Outcome for Result {
    fn check(self) -> Result {
        self
    }
}

/// The answer that a driver function writes through a pointer.
pub fn ask<T: Default>(call: impl FnOnce(*mut T) -> CUresult) -> Result<T> {
    let mut answer = T::default();
    call(&raw mut answer).check()?;
    Ok(answer)
}

pub fn require(condition: bool, otherwise: CUresult) -> Result {
    if condition { Ok(()) } else { Err(otherwise) }
}

pub fn valid(condition: bool) -> Result {
    require(condition, CUDA_ERROR_INVALID_VALUE)
}

/// A pointer to a value of the program's, which may be null. Only C makes one.
#[repr(transparent)]
pub struct In<T>(*const T);

impl<T> In<T> {
    pub fn get(&self) -> Result<T> {
        self.optional().ok_or(CUDA_ERROR_INVALID_VALUE)
    }

    pub fn optional(&self) -> Option<T> {
        // SAFETY: the program passes null or a value.
        (!self.0.is_null()).then(|| unsafe { self.0.read_unaligned() })
    }
}

impl<T: Default> In<T> {
    /// Reads a structure of which the program has only the first `bytes`. The rest is zero.
    pub unsafe fn prefix(&self, bytes: usize) -> Result<T> {
        valid(!self.0.is_null())?;
        let mut value = T::default();
        (&raw mut value).cast::<u8>().copy_from(self.0.cast(), bytes);
        Ok(value)
    }

    pub fn is_null(&self) -> bool {
        self.0.is_null()
    }
}

/// A pointer to where the program wants an answer, which may be null. Only C makes one.
#[repr(transparent)]
pub struct Out<T>(*mut T);

impl<T> Out<T> {
    pub fn set(&self, value: T) -> Result {
        self.set_prefix(value, size_of::<T>())
    }

    /// For a structure of which the program has only the first `bytes`.
    pub fn set_prefix(&self, value: T, bytes: usize) -> Result {
        valid(!self.0.is_null() && bytes <= size_of::<T>())?;
        // SAFETY: the program passes null or room for the answer.
        unsafe { self.0.cast::<u8>().copy_from((&raw const value).cast(), bytes) };
        Ok(())
    }

    /// For an answer that the program need not ask for.
    pub fn offer(&self, value: T) {
        _ = self.set(value);
    }

    pub fn raw(&self) -> *mut T {
        self.0
    }
}
