//! From C's arguments to checked ones.

use std::ffi::CStr;
use std::ptr::NonNull;

use cuda_types::*;
use vkcuda::internal::path_from_c;

use crate::failure::{Result, valid};

/// A type that an entry point may ask for where C passes a `Raw`.
pub trait Argument<Raw>: Sized {
    /// # Safety
    /// A pointer is null, or valid for the call as the C function's contract says.
    unsafe fn from_c(raw: Raw) -> Result<Self>;
}

impl<T> Argument<T> for T {
    unsafe fn from_c(raw: T) -> Result<T> {
        Ok(raw)
    }
}

/// Where the caller wants an answer.
pub struct Out<T>(NonNull<T>);

impl<T> Out<T> {
    /// Never fails: its result is for ending a call with.
    pub fn set(self, value: T) -> Result {
        // SAFETY: `from_c` was promised a pointer that can be written.
        unsafe { self.0.write_unaligned(value) };
        Ok(())
    }
}

impl Out<c_void> {
    /// # Safety
    /// The C function's contract says that there is room for a `T`.
    pub unsafe fn set_as<T>(self, value: T) -> Result {
        Out(self.0.cast()).set(value)
    }
}

/// Gives an answer that the caller need not want.
pub fn offer<T>(out: Option<Out<T>>, value: T) -> Result {
    out.map_or(Ok(()), |out| out.set(value))
}

impl<T> Argument<*mut T> for Out<T> {
    unsafe fn from_c(raw: *mut T) -> Result<Self> {
        Ok(Self(NonNull::new(raw).ok_or(CUDA_ERROR_INVALID_VALUE)?))
    }
}

impl<T> Argument<*mut T> for Option<Out<T>> {
    unsafe fn from_c(raw: *mut T) -> Result<Self> {
        Ok(NonNull::new(raw).map(Out))
    }
}

impl<T> Argument<*const T> for &T {
    unsafe fn from_c(raw: *const T) -> Result<Self> {
        // SAFETY: the caller's promise.
        Ok(&unsafe { list(raw, 1) }?[0])
    }
}

impl<T> Argument<*mut T> for &T {
    unsafe fn from_c(raw: *mut T) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe { Self::from_c(raw.cast_const()) }
    }
}

impl Argument<*const c_char> for &CStr {
    unsafe fn from_c(raw: *const c_char) -> Result<Self> {
        valid(!raw.is_null())?;
        // SAFETY: the caller's promise.
        Ok(unsafe { CStr::from_ptr(raw) })
    }
}

// Addressing is unified, so host pointers are numbers like any other.
impl Argument<*const c_void> for u64 {
    unsafe fn from_c(raw: *const c_void) -> Result<Self> {
        Ok(raw as u64)
    }
}

impl Argument<*mut c_void> for u64 {
    unsafe fn from_c(raw: *mut c_void) -> Result<Self> {
        Ok(raw as u64)
    }
}

impl Argument<usize> for u64 {
    unsafe fn from_c(raw: usize) -> Result<Self> {
        Ok(raw as u64)
    }
}

/// An array and its count. An empty one may be null.
///
/// # Safety
/// `start` is null, or valid for `count` elements during the call.
pub unsafe fn list<'call, T>(start: *const T, count: usize) -> Result<&'call [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    check_array(start, count)?;
    // SAFETY: the caller's promise, and the check above.
    Ok(unsafe { std::slice::from_raw_parts(start, count) })
}

/// Writes as many of `values` as fit an array of `room` elements.
///
/// # Safety
/// `start` is null, or has that room.
pub unsafe fn fill_list<T>(start: *mut T, room: usize, values: impl IntoIterator<Item = T>) -> Result {
    check_array(start, room)?;
    for (index, value) in values.into_iter().take(room).enumerate() {
        // SAFETY: the caller's promise, and the check above.
        unsafe { start.add(index).write(value) };
    }
    Ok(())
}

fn check_array<T>(start: *const T, count: usize) -> Result {
    valid(!start.is_null() && start.is_aligned() && std::alloc::Layout::array::<T>(count).is_ok())
}

/// Writes as much of `text` as fits with a NUL after it.
///
/// # Safety
/// `buffer` is null, or has `room` bytes.
pub unsafe fn fill_text(buffer: *mut c_char, room: usize, text: &str) -> Result {
    valid(room > 0)?;
    // SAFETY: the caller's promise.
    unsafe { fill_list(buffer.cast(), room, text.bytes().take(room - 1).chain([0])) }
}

pub fn read_file(path: &CStr) -> Result<Vec<u8>> {
    std::fs::read(path_from_c(path)).map_err(|error| {
        log::debug!("can't read {path:?}: {error}");
        match error.kind() {
            std::io::ErrorKind::OutOfMemory => CUDA_ERROR_OUT_OF_MEMORY.into(),
            _ => CUDA_ERROR_FILE_NOT_FOUND.into(),
        }
    })
}
