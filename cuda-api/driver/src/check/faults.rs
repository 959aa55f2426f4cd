//! From what a kernel reported to an error that says what happened, and where.

use std::fmt::Write;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use ptx_to_spirv::Module;
use ptx_to_spirv::abi::{Attempt, Details, Fault, FaultKind, Place};

use super::permits::Bytes;
use crate::gpu::Gpu;
use crate::{Error, ErrorKind};

/// Pointers below this are taken to be null, plus an index.
const NULL_REACH: u64 = 1 << 20;

/// A kernel that can report faults. Batches hold it while they run.
pub(crate) struct Signature {
    tag: Option<u32>,
    name: String,
    module: Arc<Module>,
}

/// The kernels of one context that can report faults.
#[derive(Default)]
pub(crate) struct Signatures(Mutex<Vec<Weak<Signature>>>);

impl Signatures {
    pub fn add(&self, module: &Arc<Module>, kernel: &str) -> Arc<Signature> {
        let signature =
            Arc::new(Signature { tag: module.tag(kernel), name: kernel.into(), module: module.clone() });
        let mut all = self.0.lock();
        if all.len() == all.capacity() {
            all.retain(|signature| signature.strong_count() > 0);
        }
        all.push(Arc::downgrade(&signature));
        signature
    }

    /// Nothing if no kernel has reported.
    pub fn explain(&self, gpu: &Gpu, fault: &Fault) -> Option<Error> {
        let (kind, details) = (FaultKind::from_code(fault.kind)?, &fault.first);
        let signed = |signature: &Arc<Signature>| signature.tag == Some(details.kernel);
        let kernel = self.0.lock().iter().rev().filter_map(Weak::upgrade).find(signed);
        let who = kernel
            .as_ref()
            .map_or("a kernel".into(), |kernel| format!("kernel `{}`", kernel.name.escape_debug()));
        let (kind, what) = describe(gpu, kind, details);

        let [x, yz] = details.block;
        let (block, thread) =
            ([x, yz & 0xffff, yz >> 16], [0, 10, 20].map(|shift| details.thread >> shift & 1023));
        let mut message = format!("{who} {what}\n    in block {block:?}, thread {thread:?}");
        if let Some(kernel) = kernel
            && let Some(place) = kernel.module.place(details.line)
        {
            write_place(&mut message, &place, &kernel.name);
        }
        Some(Error::new(kind, message))
    }
}

fn describe(gpu: &Gpu, kind: FaultKind, details: &Details) -> (ErrorKind, String) {
    let plain = |kind, what: &str| (kind, what.to_owned());
    let (offset, size) = (details.address as i32, Bytes(details.address >> 32));
    let among = |memory| bad_access(details, format!("offset {offset} in {size} of {memory}"));
    match kind {
        FaultKind::Trap => plain(ErrorKind::LaunchFailed, "trapped"),
        FaultKind::Assert => plain(ErrorKind::Assert, "failed an assertion"),
        FaultKind::StackOverflow => {
            plain(ErrorKind::StackOverflow, "ran out of stack; raise CU_LIMIT_STACK_SIZE")
        }
        FaultKind::BadCall => (
            ErrorKind::InvalidProgramCounter,
            format!("called {:#x}, which is no function of that signature", details.address),
        ),
        FaultKind::Deadlock => plain(ErrorKind::LaunchFailed, "deadlocked"),
        FaultKind::OutsideSurface => plain(ErrorKind::IllegalAddress, "went outside a surface"),
        FaultKind::BadGlobal => {
            let whereabouts = gpu.permits.as_ref().map(|permits| permits.whereabouts(details.address));
            let null = if details.address < NULL_REACH { "a null pointer, " } else { "" };
            bad_access(details, format!("{:#x}: {null}{}", details.address, whereabouts.unwrap_or_default()))
        }
        FaultKind::BadShared => among("shared memory"),
        FaultKind::BadFrame => among("local variables"),
        FaultKind::BadLocal => among("local memory"),
        FaultKind::BadConstant => among("constants"),
        FaultKind::BadParameter => among("parameters"),
    }
}

fn bad_access(details: &Details, target: String) -> (ErrorKind, String) {
    let (attempt, bytes) = Attempt::from_code(details.attempt).unwrap_or((Attempt::Read, 1));
    let verb = match attempt {
        Attempt::Read => "read",
        Attempt::Write => "write",
        Attempt::Update => "atomically update",
    };
    let (kind, manner) = match details.address.is_multiple_of(bytes.into()) {
        true => (ErrorKind::IllegalAddress, ""),
        false => (ErrorKind::MisalignedAddress, ", misaligned,"),
    };
    (kind, format!("tried to {verb} {}{manner} at {target}", Bytes(bytes.into())))
}

fn write_place(message: &mut String, Place { location, function, source_lines }: &Place, kernel: &str) {
    for (index, source) in source_lines.iter().enumerate() {
        let at = if index == 0 { "at" } else { "inlined at" };
        // The name is escaped as a C string already, but may hold anything.
        let file = source.file.replace(char::is_control, "?");
        _ = write!(message, "\n    {at} {file}:{}", source.line);
    }
    _ = write!(message, "\n    at PTX line {}", location.line);
    if location.source > 0 {
        _ = write!(message, " of linked source {}", location.source + 1);
    }
    if function != kernel {
        _ = write!(message, ", in `{}`", function.escape_debug());
    }
    _ = write!(message, ": {}", location.text);
}
