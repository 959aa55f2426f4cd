//! Kernels read textures from plain memory, and the bytes of an optimally tiled image are opaque. So its array is
//! a mirror: the device fills it from the image before each use, and copies it back after each write.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};

use parking_lot::RwLock;
use rustc_hash::FxHashMap;
use vk_backend::{Direction, Frontier, Image, LaneId, Recorder};

use crate::gpu::{self, Gpu, Storage};
use crate::texture::{self, Level};
use crate::transfer::Transfer;
use crate::{Error, ErrorKind, Result};

pub(crate) struct Mirror {
    image: Arc<Image>,
    storage: Storage,
    /// Where each level starts in the storage's block.
    offsets: Vec<u64>,
    writable: bool,
}

/// One device's mirrors, and the handles through which kernels may reach them.
#[derive(Default)]
pub(crate) struct Mirrors {
    /// Lets a device that never had a mirror skip the lock.
    any: AtomicBool,
    state: RwLock<State>,
}

#[derive(Default)]
struct State {
    mirrors: Vec<Weak<Mirror>>,
    /// Every texture and surface, mirrored or not, by its handle.
    views: FxHashMap<u64, Texels>,
}

#[derive(Clone, Copy)]
struct Texels {
    /// The pointer to the first level.
    start: u64,
    levels: u32,
    is_surface: bool,
}

/// Keeps a handle among [`Mirrors`].
pub(crate) struct View {
    gpu: Arc<Gpu>,
    handle: u64,
}

/// The levels of mirrors that some work may use.
#[derive(Clone, Default)]
pub(crate) struct Touches(Vec<Touch>);

#[derive(Clone)]
struct Touch {
    mirror: Arc<Mirror>,
    levels: Range<u32>,
    writes: bool,
}

impl Mirror {
    /// `levels` are in `storage`, tightly packed, and are those of the image.
    pub fn new(gpu: &Gpu, image: Image, storage: Storage, levels: &[Level], writable: bool) -> Arc<Self> {
        let offsets = levels.iter().map(|level| level.texels - storage.block().pointer()).collect();
        let mirror = Arc::new(Self { image: Arc::new(image), storage, offsets, writable });
        let mirrors = &mut gpu.mirrors.state.write().mirrors;
        mirrors.retain(|known| known.strong_count() > 0);
        mirrors.push(Arc::downgrade(&mirror));
        gpu.mirrors.any.store(true, Ordering::Release);
        mirror
    }

    fn level_at(&self, pointer: u64) -> Option<u32> {
        let within =
            pointer.checked_sub(gpu::pointer(&self.storage)).filter(|&at| at < self.storage.size())?;
        self.offsets
            .iter()
            .rposition(|&start| start <= self.storage.offset() + within)
            .map(|level| level as u32)
    }
}

impl View {
    pub fn new(gpu: &Arc<Gpu>, handle: u64, image: &texture::Image, is_surface: bool) -> Self {
        let texels = Texels { start: image.levels[0].texels, levels: image.levels.len() as u32, is_surface };
        gpu.mirrors.state.write().views.insert(handle, texels);
        Self { gpu: gpu.clone(), handle }
    }
}

impl Drop for View {
    fn drop(&mut self) {
        self.gpu.mirrors.state.write().views.remove(&self.handle);
    }
}

impl State {
    fn touch(&self, pointer: u64, levels: u32, writes: bool) -> Option<Touch> {
        self.mirrors.iter().filter_map(Weak::upgrade).find_map(|mirror| {
            let first = mirror.level_at(pointer)?;
            Some(Touch { mirror, levels: first..first + levels, writes })
        })
    }
}

impl Mirrors {
    /// A kernel that has textures among its parameters is taken to read only those, and one that has none to read
    /// any. The same goes for surfaces.
    pub fn of_launch(&self, kernel: &ptx_to_spirv::Kernel, parameters: &[u8]) -> Touches {
        let (uses, mut touches) = (kernel.image_uses, Touches::default());
        if !self.any.load(Ordering::Acquire) {
            return touches;
        }
        for (is_surface, _) in
            [(false, uses.textures), (true, uses.surfaces)].into_iter().filter(|&(_, used)| used)
        {
            let state = self.state.read();
            let words = parameters.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word));
            let of_kind = |texels: &&Texels| texels.is_surface == is_surface;
            let mut views: Vec<_> = words.filter_map(|word| state.views.get(&word)).filter(of_kind).collect();
            if views.is_empty() {
                views.extend(state.views.values().filter(of_kind));
            }
            let touch =
                |texels: &Texels| state.touch(texels.start, texels.levels, is_surface && uses.surface_stores);
            views.into_iter().filter_map(touch).for_each(|touch| touches.add(touch));
        }
        touches
    }

    pub fn holds(&self, pointer: u64) -> bool {
        self.state.read().touch(pointer, 1, false).is_some()
    }

    pub fn of_copy(&self, transfer: &Transfer) -> Touches {
        if !self.any.load(Ordering::Acquire) {
            return Touches::default();
        }
        let state = self.state.read();
        let ends = [(transfer.from.pointer, false), (transfer.to.pointer, true)];
        Touches(ends.into_iter().filter_map(|(pointer, writes)| state.touch(pointer, 1, writes)).collect())
    }
}

impl Touches {
    fn add(&mut self, touch: Touch) {
        let same =
            |known: &&mut Touch| Arc::ptr_eq(&known.mirror, &touch.mirror) && known.levels == touch.levels;
        match self.0.iter_mut().find(same) {
            Some(known) => known.writes |= touch.writes,
            None => self.0.push(touch),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Fails if a write could not be copied back.
    pub fn checked(self) -> Result<Self> {
        match self.0.iter().any(|touch| touch.writes && !touch.mirror.writable) {
            true => Err(Error::new(
                ErrorKind::NotSupported,
                "an image that is written lacks VK_IMAGE_USAGE_TRANSFER_DST_BIT",
            )),
            false => Ok(self),
        }
    }

    /// Records the copies that go before the work, or those that go after.
    pub fn copy(&self, direction: Direction, recorder: &mut Recorder) {
        for Touch { mirror, levels, .. } in
            self.0.iter().filter(|touch| touch.writes || direction == Direction::FromImage)
        {
            recorder.hold(&mirror.storage);
            // SAFETY: a mirror has room for its image's levels, and was made only for an image that can be copied.
            unsafe {
                recorder.copy_levels(
                    direction,
                    &mirror.image,
                    levels.clone(),
                    mirror.storage.block(),
                    &mirror.offsets,
                )
            };
        }
    }

    /// As [`copy`](Self::copy), on a lane.
    pub fn record(
        &self,
        direction: Direction,
        gpu: &Gpu,
        lane: LaneId,
        frontier: &mut Frontier,
    ) -> Result<()> {
        if self.is_empty() {
            return Ok(());
        }
        Ok(gpu.scheduler.record(lane, frontier, |recorder| self.copy(direction, recorder))?)
    }
}
