//! What a kernel's fault means to the user, and what checked mode needs to find more of them.

mod faults;
mod permits;

pub(crate) use faults::{Signature, Signatures};
pub(crate) use permits::{Permit, Permits, Permitted};
