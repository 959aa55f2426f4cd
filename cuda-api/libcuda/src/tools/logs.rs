//! The latest failures' messages, for programs that ask for them.

use std::collections::VecDeque;
use std::ffi::CStr;
use std::fs;

use cuda_types::*;
use parking_lot::Mutex;
use vkcuda::internal::path_from_c;

use crate::argument::{Out, fill_text, list, offer};
use crate::failure::{Result, valid};
use crate::handles;

/// Together they keep the log within the 25,600 bytes that programs are told to expect.
const MAX_LINES: usize = 100;
const MAX_LINE_BYTES: usize = 255;

struct Log {
    lines: VecDeque<String>,
    /// The iterator of the next line to come. It wraps.
    end: CUlogIterator,
    /// Each with its handle and its data.
    callbacks: Vec<(CUlogsCallbackHandle, CUlogsCallback, u64)>,
}

static LOG: Mutex<Log> = Mutex::new(Log { lines: VecDeque::new(), end: 0, callbacks: Vec::new() });

pub fn keep_failure(message: &str) {
    let line = message[..message.floor_char_boundary(MAX_LINE_BYTES - 1)].replace('\n', " ");
    let mut log = LOG.lock();
    if log.lines.len() == MAX_LINES {
        log.lines.pop_front();
    }
    log.lines.push_back(format!("{line}\n"));
    log.end = log.end.wrapping_add(1);
    let callbacks = log.callbacks.clone();
    drop(log);
    for (_, callback, data) in callbacks {
        let mut text = format!("{message}\0").into_bytes();
        // SAFETY: the program gave this function and this data for each other, and the text ends in NUL.
        callback.inspect(|call| unsafe {
            call(data as _, CU_LOG_LEVEL_ERROR, text.as_mut_ptr().cast(), message.len())
        });
    }
}

/// Hands `write` the lines from `iterator` on, and moves the iterator past them if that succeeds.
///
/// # Safety
/// `iterator` is null, for all lines, or can be read and written.
unsafe fn dump(iterator: *mut CUlogIterator, write: impl FnOnce(&[String]) -> Result) -> Result {
    // SAFETY: the caller's promise.
    let (iterator, mut log) = (unsafe { iterator.as_mut() }, LOG.lock());
    let unread = iterator.as_deref().map_or(u32::MAX, |&start| log.end.wrapping_sub(start));
    let lines = log.lines.make_contiguous();
    write(&lines[lines.len().saturating_sub(unread as usize)..])?;
    iterator.into_iter().for_each(|iterator| *iterator = log.end);
    Ok(())
}

pub unsafe fn cuLogsRegisterCallback(
    callback: CUlogsCallback,
    data: u64,
    out: Option<Out<CUlogsCallbackHandle>>,
) -> Result {
    valid(callback.is_some())?;
    let handle = CUlogsCallbackHandle(handles::reserve());
    LOG.lock().callbacks.push((handle, callback, data));
    offer(out, handle)
}

pub fn cuLogsUnregisterCallback(handle: CUlogsCallbackHandle) -> Result {
    valid(LOG.lock().callbacks.extract_if(.., |(registered, ..)| *registered == handle).count() > 0)
}

pub fn cuLogsCurrent(iterator: Out<CUlogIterator>, _flags: u32) -> Result {
    iterator.set(LOG.lock().end)
}

pub unsafe fn cuLogsDumpToFile(iterator: *mut CUlogIterator, path: &CStr, _flags: u32) -> Result {
    let write = |lines: &[String]| valid(fs::write(path_from_c(path), lines.concat()).is_ok());
    // SAFETY: the contract is this function's.
    unsafe { dump(iterator, write) }
}

/// Gives the latest lines that fit.
pub unsafe fn cuLogsDumpToMemory(
    iterator: *mut CUlogIterator,
    buffer: *mut c_char,
    size: *mut usize,
    _flags: u32,
) -> Result {
    // SAFETY: `size` holds the buffer's size, and is checked before it is written.
    unsafe {
        let room = list(size, 1)?[0];
        dump(iterator, |lines| {
            let mut tails = (0..lines.len()).map(|first| lines[first..].concat());
            let text = tails.find(|text| text.len() < room).unwrap_or_default();
            size.write(text.len());
            valid(text.is_empty() == lines.is_empty())?;
            fill_text(buffer, room, &text)
        })
    }
}
