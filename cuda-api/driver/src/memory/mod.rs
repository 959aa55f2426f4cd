//! Allocations, and finding them by pointer.

mod foreign;
mod pool;
mod retired;
pub mod virtual_memory;

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use parking_lot::RwLock;
use vk_backend::Block;
use vkcuda_memory::{Piece, RangeMap, host};

pub use self::pool::{Pool, PoolUsage};
pub(crate) use self::retired::Retired;
use self::virtual_memory::Mappings;

use crate::check::Permit;
use crate::context::{Context, Core, unique_id};
use crate::device::Device;
use crate::gpu::{self, Gpu, Storage};
use crate::{Error, ErrorKind, Result};

/// Every allocation of every device. Pointers are unique in the process.
static ALLOCATIONS: RwLock<RangeMap<Arc<Allocation>>> = RwLock::new(RangeMap::new());

/// Where memory is, and who can use its pointers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryKind {
    /// On the device, for kernels only.
    Device,
    /// On the host, for both sides.
    Pinned,
    /// As `Pinned`. It does not migrate.
    Managed,
    /// The program's own memory, for both sides.
    Registered,
    /// Pointers that [`virtual_memory`] maps device memory to.
    Reserved,
}

/// What an allocation owns.
enum Backing {
    /// Its whole block.
    Block,
    Shared(Storage),
    Pooled(Pool, Arc<Piece<Storage>>),
    Reserved(Mappings),
}

/// A range of pointers that the driver gave out or was given.
pub struct Allocation {
    id: u64,
    context: u64,
    kind: MemoryKind,
    flags: u32,
    pointers: Range<u64>,
    /// A module's variables, which go with the module.
    internal: bool,
    /// Its pointers are in the address table.
    displaced: bool,
    /// Before the memory, so that it goes first.
    pub(crate) permit: Option<Arc<Permit>>,
    pub(crate) block: Arc<Block>,
    backing: Backing,
    pub(crate) gpu: Arc<Gpu>,
}

impl Allocation {
    /// The allocation that `pointer` points into.
    pub fn find(pointer: u64) -> Option<Arc<Self>> {
        ALLOCATIONS.read().get(pointer).cloned()
    }

    /// Unique in the process, for ever.
    pub fn id(&self) -> u64 {
        self.id
    }

    /// The [`Context::id`] of its owner. Zero for pooled and reserved memory, which no context owns.
    pub fn context_id(&self) -> u64 {
        self.context
    }

    pub fn device(&self) -> &'static Device {
        self.gpu.device
    }

    pub fn kind(&self) -> MemoryKind {
        self.kind
    }

    /// What the caller gave when it was made. They mean nothing here.
    pub fn flags(&self) -> u32 {
        self.flags
    }

    pub fn pointer(&self) -> u64 {
        self.pointers.start
    }

    /// As it was asked for.
    pub fn size(&self) -> u64 {
        self.pointers.end - self.pointers.start
    }

    /// Fails unless `span` bytes from `pointer`, which is inside it, can be used.
    pub(crate) fn check_access(&self, pointer: u64, span: u64) -> Result<()> {
        if span > self.pointers.end - pointer {
            let Range { start, end } = self.pointers;
            return Err(Error::invalid(format!(
                "{span} bytes at {pointer:#x} run past {start:#x}..{end:#x}"
            )));
        }
        match &self.backing {
            Backing::Reserved(mappings) => mappings.check_access(pointer..pointer + span),
            _ => Ok(()),
        }
    }

    /// The pool that it came from, if any.
    pub fn pool(&self) -> Option<&Pool> {
        match &self.backing {
            Backing::Pooled(pool, _) => Some(pool),
            _ => None,
        }
    }

    /// Its part of a shared block, which a batch can hold.
    pub(crate) fn storage(&self) -> Option<Storage> {
        match &self.backing {
            Backing::Shared(storage) => Some(storage.clone()),
            _ => None,
        }
    }

    fn new(
        gpu: &Arc<Gpu>,
        kind: MemoryKind,
        block: Arc<Block>,
        pointers: Range<u64>,
        backing: Backing,
    ) -> Self {
        let (id, gpu) = (unique_id(), gpu.clone());
        gpu.exposed_allocations.fetch_add(is_exposed(&block, &backing).into(), Ordering::Relaxed);
        Self {
            id,
            context: 0,
            kind,
            flags: 0,
            pointers,
            internal: false,
            displaced: false,
            permit: None,
            block,
            backing,
            gpu,
        }
    }

    fn fresh(core: &Core, size: u64, kind: MemoryKind) -> Result<Self> {
        core.check()?;
        let storage = match kind {
            _ if size == 0 => return Err(Error::invalid("an allocation can't be empty")),
            MemoryKind::Device => core.gpu.with_red_zone(size, |size| core.gpu.device_storage(size))?,
            MemoryKind::Pinned | MemoryKind::Managed => {
                core.gpu.with_red_zone(size, |size| core.gpu.host_storage(size))?
            }
            _ => return Err(Error::invalid(format!("{kind:?} memory is not made by allocating"))),
        };
        let pointer = gpu::pointer(&storage);
        let block = storage.block().clone();
        let mut allocation =
            Self::new(&core.gpu, kind, block, pointer..pointer + size, Backing::Shared(storage));
        allocation.context = core.id;
        Ok(allocation)
    }

    /// Memory that programs can find but not free. Its owner calls [`release`](Self::release).
    pub(crate) fn internal(core: &Core, size: u64, kind: MemoryKind) -> Result<Arc<Self>> {
        let mut allocation = Self::fresh(core, size, kind)?;
        allocation.internal = true;
        allocation.publish()
    }

    /// As [`internal`](Self::internal), but no context owns it.
    pub(crate) fn lasting(core: &Core, size: u64, kind: MemoryKind) -> Result<Arc<Self>> {
        let mut allocation = Self::fresh(core, size, kind)?;
        (allocation.internal, allocation.context) = (true, 0);
        allocation.publish()
    }

    /// Makes its pointers work, in kernels and in look-ups.
    fn publish(mut self) -> Result<Arc<Self>> {
        if self.block.displacement() != 0 {
            let inserted =
                self.gpu.displaced.insert(&self.gpu, self.pointers.clone(), self.block.displacement());
            self.displaced =
                !inserted.as_ref().is_err_and(|error| error.kind() == ErrorKind::AlreadyRegistered);
            inserted?;
        }
        if let (Some(noun), None) = (self.noun(), &self.permit) {
            self.permit = self.gpu.permit(self.pointers.clone(), noun, self.storage())?;
        }
        let allocation = Arc::new(self);
        let inserted = ALLOCATIONS.write().insert(allocation.pointers.clone(), allocation.clone());
        inserted.map(|()| allocation).map_err(|_| already_registered())
    }

    /// What checked mode calls it. Reserved pointers are permitted only as they are mapped.
    fn noun(&self) -> Option<&'static str> {
        Some(match self.kind {
            MemoryKind::Reserved => return None,
            _ if self.internal => "block of module variables or texels",
            MemoryKind::Device => "device allocation",
            MemoryKind::Pinned => "pinned allocation",
            MemoryKind::Managed => "managed allocation",
            MemoryKind::Registered => "registered range",
        })
    }

    /// Takes it out of look-ups. The memory goes with the last reference.
    pub(crate) fn release(&self) {
        let mut all = ALLOCATIONS.write();
        if all.get(self.pointer()).is_some_and(|found| found.id == self.id) {
            let _removed = all.remove(self.pointer());
            drop(all);
            self.pool().inspect(|pool| pool.note_freed(self.size()));
        }
    }

    pub(crate) fn release_all(context: u64) {
        let _released = ALLOCATIONS.write().remove_if(|allocation| allocation.context == context);
    }

    /// The allocation that starts at `pointer`, if it is of one of these kinds and a program may free it.
    fn starting_at(pointer: u64, kinds: &[MemoryKind]) -> Result<Arc<Self>> {
        Self::find(pointer)
            .filter(|found| found.pointer() == pointer && !found.internal && kinds.contains(&found.kind))
            .ok_or_else(|| Error::invalid(format!("no allocation starts at {pointer:#x}")))
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        self.gpu
            .exposed_allocations
            .fetch_sub(is_exposed(&self.block, &self.backing).into(), Ordering::Relaxed);
        if self.displaced {
            self.gpu.displaced.remove(&self.gpu, self.pointers.clone());
        }
    }
}

/// Whether the host may read it in place. Whoever lent us a whole block may have it mapped.
fn is_exposed(block: &Block, backing: &Backing) -> bool {
    block.is_on_host() || !matches!(backing, Backing::Shared(_) | Backing::Pooled(..) | Backing::Reserved(_))
}

/// Lets go of a lost device's pooled memory, which no context owns. A program can no longer free it, and it would
/// keep the device, and all that the device holds, for ever.
pub(crate) fn abandon(lost: &Arc<Gpu>) {
    lost.retired.collect();
    let is_orphan =
        |allocation: &Arc<Allocation>| allocation.pool().is_some() && Arc::ptr_eq(&allocation.gpu, lost);
    let orphans = ALLOCATIONS.write().remove_if(is_orphan);
    for orphan in orphans {
        orphan.pool().inspect(|pool| pool.note_freed(orphan.size()));
    }
    Pool::leave_all(lost);
}

fn already_registered() -> Error {
    Error::new(ErrorKind::AlreadyRegistered, "part of the range is registered already")
}

impl Context {
    /// Memory that lasts until it is freed or the context closes. `flags` are only kept.
    pub fn allocate(&self, size: u64, kind: MemoryKind, flags: u32) -> Result<Arc<Allocation>> {
        let mut allocation = Allocation::fresh(self.core(), size, kind)?;
        allocation.flags = flags;
        allocation.publish()
    }

    /// Waits for this context's work, then frees the allocation that starts at `pointer`.
    pub fn free(&self, pointer: u64) -> Result<()> {
        let allocation =
            Allocation::starting_at(pointer, &[MemoryKind::Device, MemoryKind::Pinned, MemoryKind::Managed])?;
        self.release_when_idle(&allocation)
    }

    fn release_when_idle(&self, allocation: &Allocation) -> Result<()> {
        self.synchronize()?;
        if allocation.context != self.id() {
            allocation.gpu.scheduler.wait_for_all()?;
        }
        allocation.release();
        Ok(())
    }

    /// Lets kernels and copies use a range of the program's memory in place. `flags` are only kept.
    ///
    /// # Safety
    /// The range stays mapped until it is unregistered or the context closes.
    pub unsafe fn register(&self, pointer: u64, size: u64, flags: u32) -> Result<Arc<Allocation>> {
        self.check()?;
        if pointer == 0 || size == 0 || !host::is_mapped(pointer, size) {
            return Err(Error::invalid(format!("{size} bytes at {pointer:#x} are not the program's memory")));
        }
        let pointers = pointer..pointer + size;
        match ALLOCATIONS.read().overlapping(pointers.clone()).next() {
            Some((_, other)) if other.kind == MemoryKind::Registered => return Err(already_registered()),
            Some(_) => return Err(Error::invalid("the range is memory that the driver allocated")),
            None => {}
        }
        // SAFETY: the caller keeps the range mapped.
        let block = unsafe { self.gpu().addresses.imported_block(pointer, size) }?;
        let mut allocation =
            Allocation::new(self.gpu(), MemoryKind::Registered, Arc::new(block), pointers, Backing::Block);
        (allocation.context, allocation.flags) = (self.id(), flags);
        allocation.publish()
    }

    /// Waits for this context's work, then undoes the [`register`](Self::register) at `pointer`.
    pub fn unregister(&self, pointer: u64) -> Result<()> {
        let Some(found) = Allocation::find(pointer) else {
            return Err(Error::new(ErrorKind::NotRegistered, format!("{pointer:#x} is not registered")));
        };
        if found.kind != MemoryKind::Registered || found.pointer() != pointer {
            return Err(Error::invalid(format!("no registered range starts at {pointer:#x}")));
        }
        self.release_when_idle(&found)?;
        // Finished copies must let go of the pages before the program unmaps them.
        Ok(found.gpu.scheduler.collect()?)
    }
}
