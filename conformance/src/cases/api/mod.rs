//! The driver API's results, ordering and error codes, one group per noun.
//!
//! Handles here are live or null. NVIDIA's driver may crash on any other, so libcuda's own tests cover those.

#[macro_use]
mod support;

mod array;
mod array_copy;
mod context;
pub mod cooperative;
mod copy;
mod device;
mod driver;
mod event;
#[cfg(unix)]
mod external_memory;
#[cfg(unix)]
mod external_semaphore;
mod function;
pub mod graph;
mod launch;
mod library;
mod link;
mod logs;
mod managed;
mod memory;
mod mistakes;
mod module;
mod ordering;
mod pointer;
mod pool;
mod sampling;
mod stream;
mod texture;
mod texture_formats;
mod texture_queries;
mod texture_reads;
mod texture_reference;
mod texture_surfaces;
mod virtual_memory;

use crate::{Group, groups};

pub const GROUPS: &[Group] = groups![
    array,
    array_copy,
    context,
    cooperative,
    copy,
    device,
    driver,
    event,
    #[cfg(unix)]
    external_memory,
    #[cfg(unix)]
    external_semaphore,
    function,
    launch,
    library,
    link,
    logs,
    managed,
    memory,
    mistakes,
    module,
    ordering,
    pointer,
    pool,
    stream,
    texture,
    texture_formats,
    texture_queries,
    texture_reads,
    texture_reference,
    texture_surfaces,
    virtual_memory,
];
