//! Calls into any libcuda, loaded by path.

use std::ffi::OsStr;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use libloading::Library;

use crate::*;

/// One method, with the C function's name and arguments.
macro_rules! method {
    ($symbol:ident($($argument:ident: $type:ty),* $(,)?)) => {
        /// # Safety
        /// The C function's contract must hold.
        #[allow(clippy::too_many_arguments)]
        #[inline]
        pub unsafe fn $symbol(&self, $($argument: $type),*) -> CUresult {
            if self.$symbol.address.is_null() {
                return CUDA_ERROR_SHARED_OBJECT_SYMBOL_NOT_FOUND;
            }
            type Function = unsafe extern "system" fn($($type),*) -> CUresult;
            let address = self.$symbol.address;
            // SAFETY: the table has the symbol's signature, and the caller answers for the arguments.
            let result = unsafe { std::mem::transmute::<*const c_void, Function>(address)($($argument),*) };
            self.$symbol.note(result);
            result
        }
    };
}

struct Symbol {
    address: *const c_void,
    /// Whether a call has failed, and whether one has succeeded.
    outcomes: [AtomicBool; 2],
}

impl Symbol {
    fn bind(library: &Library, name: &str) -> Self {
        Self { address: address(library, name), outcomes: Default::default() }
    }

    #[inline]
    fn note(&self, result: CUresult) {
        let seen = &self.outcomes[usize::from(result == CUDA_SUCCESS)];
        // Threads that only read share the cache line.
        if !seen.load(Relaxed) {
            seen.store(true, Relaxed);
        }
    }
}

macro_rules! driver {
    ($($noun:ident { $(
        $(#[doc = $note:literal])* $state:ident $symbol:ident $arguments:tt since $since:literal
        $(, $twin:ident since $twin_since:literal)?;
    )* })*) => {
        /// A loaded libcuda, with a method for each entry point.
        ///
        /// A symbol that the library lacks returns `CUDA_ERROR_SHARED_OBJECT_SYMBOL_NOT_FOUND`.
        pub struct Driver {
            library: &'static Library,
            $($($symbol: Symbol, $($twin: Symbol,)?)*)*
        }

        impl Driver {
            fn bind(library: &'static Library) -> Self {
                Self {
                    library,
                    $($(
                        $symbol: Symbol::bind(library, stringify!($symbol)),
                        $($twin: Symbol::bind(library, stringify!($twin)),)?
                    )*)*
                }
            }

            /// Each symbol that has been called since the last time, and with `true` for a success or `false`
            /// for a failure. A twin counts as its row's first symbol.
            pub fn take_outcomes(&self) -> Vec<(&'static str, bool)> {
                let all = [$($((stringify!($symbol), &self.$symbol), $((stringify!($symbol), &self.$twin),)?)*)*];
                let both = all.into_iter().flat_map(|entry| [(entry, false), (entry, true)]);
                both.filter(|((_, symbol), succeeded)| symbol.outcomes[usize::from(*succeeded)].swap(false, Relaxed))
                    .map(|((name, _), succeeded)| (name, succeeded))
                    .collect()
            }

            /// The same library with each twin swapped: in the plain methods, the null stream is the thread's own.
            pub fn with_per_thread_streams(&self) -> Self {
                let mut driver = Self::bind(self.library);
                $($($(std::mem::swap(&mut driver.$symbol, &mut driver.$twin);)?)*)*
                driver
            }

            $($(method!($symbol $arguments); $(method!($twin $arguments);)?)*)*
        }
    };
}

entry_points!(driver);

// SAFETY: the pointers are addresses of functions that any thread may call.
unsafe impl Send for Driver {}
// SAFETY: as above.
unsafe impl Sync for Driver {}

impl Driver {
    /// Loads the library, for the rest of the process: drivers start threads of their own.
    ///
    /// # Safety
    /// `path` must name a CUDA driver library.
    pub unsafe fn load(path: impl AsRef<OsStr>) -> Result<Self, libloading::Error> {
        // SAFETY: the caller vouches for the library.
        let library = unsafe { Library::new(path.as_ref()) }?;
        Ok(Self::bind(Box::leak(Box::new(library))))
    }

    /// The address of an exported symbol, or null.
    pub fn address(&self, symbol: &str) -> *const c_void {
        address(self.library, symbol)
    }
}

fn address(library: &Library, symbol: &str) -> *const c_void {
    // SAFETY: any symbol can be read as an address.
    unsafe { library.get::<*const c_void>(symbol.as_bytes()) }.map_or(std::ptr::null(), |found| *found)
}
