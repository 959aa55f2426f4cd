//! Internal to vkcuda: Vulkan devices, memory, queues and pipelines. It knows nothing of CUDA.
//!
//! An [`Instance`] lists [`Adapter`]s. One is opened as a [`Device`], whose memory an [`AddressSpace`]
//! hands out in [`Block`]s, and whose queues a [`Scheduler`] feeds.

mod adapter;
mod address_space;
mod adoption;
mod buffer;
mod cache;
mod capabilities;
mod device;
mod error;
mod external;
mod features;
mod health;
mod image;
mod instance;
mod lane;
mod matrices;
mod pipeline;
mod recorder;
mod recording;
mod reservation;
mod scheduler;
mod semaphore;
mod ticket;
mod timestamp;

pub use adapter::{Adapter, Objection, Rejection, Survey};
pub use address_space::{AddressSpace, Block};
pub use adoption::{DeviceInfo, EngineQueue, Held, Loan, QueueLock};
pub use buffer::{Buffer, ExternalMemory, Memory, MemoryClass};
pub use cache::{CacheKey, CacheUsage, DiskCache};
pub use capabilities::{Capabilities, DeviceKind, Features, Identity, PciAddress};
pub use device::Device;
pub use error::{Error, Result};
pub use external::ExternalHandle;
pub use image::{Direction, Image};
pub use instance::{Instance, Validation, validation_errors};
pub use pipeline::{Pipeline, PipelineDescription, Statistic};
pub use recorder::{CopyRegion, Recorder};
pub use recording::Recording;
pub use scheduler::{Patience, Scheduler};
pub use semaphore::Semaphore;
pub use ticket::{Frontier, LaneId};
pub use timestamp::{Timestamp, Timestamps};
