//! Internal to vkcuda: Vulkan devices, memory, queues and pipelines. It knows nothing of CUDA.
//!
//! An [`Instance`] lists [`Adapter`]s. One is opened as a [`Device`], whose memory an [`AddressSpace`]
//! hands out in [`Block`]s, and whose queues a [`Scheduler`] feeds.

mod adapter;
mod address_space;
mod buffer;
mod cache;
mod capabilities;
mod device;
mod error;
mod features;
mod health;
mod instance;
mod lane;
mod matrices;
mod pipeline;
mod recorder;
mod recording;
mod scheduler;
mod ticket;
mod timestamp;

pub use adapter::{Adapter, Objection, Rejection, Survey};
pub use address_space::{AddressSpace, Block};
pub use buffer::{Buffer, Memory, MemoryClass};
pub use cache::{CacheKey, CacheUsage, DiskCache};
pub use capabilities::{Capabilities, DeviceKind, Features, Identity, PciAddress};
pub use device::Device;
pub use error::{Error, Result};
pub use health::InjectedFailure;
pub use instance::{Instance, Validation, validation_errors};
pub use pipeline::{Pipeline, PipelineDescription, Statistic};
pub use recorder::{CopyRegion, Recorder};
pub use recording::Recording;
pub use scheduler::{Patience, Scheduler};
pub use ticket::{Frontier, LaneId};
pub use timestamp::{Timestamp, Timestamps};
