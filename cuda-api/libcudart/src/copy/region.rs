//! The runtime's descriptions of three-dimensional copies, to the driver's and back.

use cuda_types::*;

use crate::array::Shape;
use crate::error::{INVALID_DIRECTION, INVALID_PITCH};
use crate::exports::{Result, ask, require, valid};

/// `cudaMemcpyKind`.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Direction(u32);

impl Direction {
    const INFERRED: Self = Self(4);
    /// The target's and the source's kind of memory, for each value.
    const ENDS: [[CUmemorytype; 2]; 5] = [
        [CU_MEMORYTYPE_HOST, CU_MEMORYTYPE_HOST],
        [CU_MEMORYTYPE_DEVICE, CU_MEMORYTYPE_HOST],
        [CU_MEMORYTYPE_HOST, CU_MEMORYTYPE_DEVICE],
        [CU_MEMORYTYPE_DEVICE, CU_MEMORYTYPE_DEVICE],
        [CU_MEMORYTYPE_UNIFIED, CU_MEMORYTYPE_UNIFIED],
    ];

    pub fn ends(self) -> Result<[CUmemorytype; 2]> {
        Self::ENDS.get(self.0 as usize).copied().ok_or(INVALID_DIRECTION)
    }

    fn between(ends: [CUmemorytype; 2]) -> Self {
        let ends = ends.map(|end| if end == CU_MEMORYTYPE_ARRAY { CU_MEMORYTYPE_DEVICE } else { end });
        Self::ENDS.iter().position(|&known| known == ends).map_or(Self::INFERRED, |value| Self(value as u32))
    }
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Extent {
    pub width: usize,
    pub height: usize,
    pub depth: usize,
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct PitchedPointer {
    pub start: CUdeviceptr,
    pub pitch: usize,
    pub width: usize,
    pub height: usize,
}

/// A copy's source or target: an array, or else memory.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct End {
    pub array: CUarray,
    pub position: [usize; 3],
    pub memory: PitchedPointer,
}

impl End {
    pub fn rows(start: CUdeviceptr, pitch: usize) -> Self {
        Self { memory: PitchedPointer { start, pitch, width: 0, height: 0 }, ..Self::default() }
    }

    pub fn in_array(array: CUarray, x_bytes: usize, y: usize) -> Result<Self> {
        require(!array.is_null(), CUDA_ERROR_INVALID_HANDLE)?;
        Ok(Self { array, position: [x_bytes, y, 0], ..Self::default() })
    }

    fn memory_type(self, stated: CUmemorytype) -> Result<CUmemorytype> {
        if self.array.is_null() {
            return Ok(stated);
        }
        require(stated != CU_MEMORYTYPE_HOST, INVALID_DIRECTION)?;
        Ok(CU_MEMORYTYPE_ARRAY)
    }

    unsafe fn element_bytes(self, cuda: &Driver) -> Result<Option<usize>> {
        (!self.array.is_null()).then(|| Ok(Shape::of(cuda, self.array)?.element_bytes())).transpose()
    }
}

/// What a [`Copy3D`]'s width and both its horizontal positions count, in bytes.
unsafe fn unit(cuda: &Driver, to: End, from: End) -> Result<usize> {
    let (to, from) = (to.element_bytes(cuda)?, from.element_bytes(cuda)?);
    valid(to.zip(from).is_none_or(|(to, from)| to == from))?;
    Ok(to.or(from).unwrap_or(1))
}

/// Positions and the width are in bytes here.
pub fn describe(to: End, from: End, extent: Extent, kind: Direction) -> Result<CUDA_MEMCPY3D> {
    let [target, source] = kind.ends()?;
    Ok(CUDA_MEMCPY3D {
        srcXInBytes: from.position[0],
        srcY: from.position[1],
        srcZ: from.position[2],
        srcMemoryType: from.memory_type(source)?,
        srcHost: from.memory.start as _,
        srcDevice: from.memory.start,
        srcArray: from.array,
        srcPitch: from.memory.pitch,
        srcHeight: from.memory.height,
        dstXInBytes: to.position[0],
        dstY: to.position[1],
        dstZ: to.position[2],
        dstMemoryType: to.memory_type(target)?,
        dstHost: to.memory.start as _,
        dstDevice: to.memory.start,
        dstArray: to.array,
        dstPitch: to.memory.pitch,
        dstHeight: to.memory.height,
        WidthInBytes: extent.width,
        Height: extent.height,
        Depth: extent.depth,
        ..Default::default()
    })
}

/// `cudaMemcpy3DParms`. If either end is an array, it counts in that one's elements.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Copy3D {
    from: End,
    to: End,
    extent: Extent,
    kind: Direction,
}

impl Copy3D {
    pub unsafe fn to_driver(mut self, cuda: &Driver) -> Result<CUDA_MEMCPY3D> {
        let unit = unit(cuda, self.to, self.from)?;
        self.extent.width = self.extent.width.saturating_mul(unit);
        let one_row = self.extent.height <= 1 && self.extent.depth <= 1;
        for end in [&mut self.to, &mut self.from] {
            valid(end.array.is_null() != (end.memory.start == 0))?;
            require(!end.array.is_null() || one_row || end.memory.pitch >= self.extent.width, INVALID_PITCH)?;
            end.position[0] = end.position[0].saturating_mul(unit);
        }
        describe(self.to, self.from, self.extent, self.kind)
    }

    pub unsafe fn from_driver(cuda: &Driver, copy: &CUDA_MEMCPY3D) -> Result<Self> {
        let end = |kind, array, position, host: *const c_void, device, pitch, height| match kind {
            CU_MEMORYTYPE_ARRAY => End { array, position, ..End::default() },
            _ => {
                let start = if kind == CU_MEMORYTYPE_HOST { host as CUdeviceptr } else { device };
                End {
                    array: CUarray::NULL,
                    position,
                    memory: PitchedPointer { start, pitch, width: 0, height },
                }
            }
        };
        let c = copy;
        let (source, target) = ([c.srcXInBytes, c.srcY, c.srcZ], [c.dstXInBytes, c.dstY, c.dstZ]);
        let mut from =
            end(c.srcMemoryType, c.srcArray, source, c.srcHost, c.srcDevice, c.srcPitch, c.srcHeight);
        let mut to =
            end(c.dstMemoryType, c.dstArray, target, c.dstHost, c.dstDevice, c.dstPitch, c.dstHeight);
        let unit = unit(cuda, to, from)?;
        to.position[0] /= unit;
        from.position[0] /= unit;
        let extent = Extent { width: c.WidthInBytes / unit, height: c.Height, depth: c.Depth };
        Ok(Self { from, to, extent, kind: Direction::between([c.dstMemoryType, c.srcMemoryType]) })
    }
}

/// `cudaMemcpy3DPeerParms`.
#[repr(C)]
pub struct PeerCopy3D {
    from: End,
    from_device: CUdevice,
    to: End,
    to_device: CUdevice,
    extent: Extent,
}

impl PeerCopy3D {
    /// Addresses are unified, so they tell the devices.
    pub unsafe fn to_driver(&self, cuda: &Driver) -> Result<CUDA_MEMCPY3D> {
        for ordinal in [self.from_device, self.to_device] {
            ask(|device| cuda.cuDeviceGet(device, ordinal))?;
        }
        Copy3D { from: self.from, to: self.to, extent: self.extent, kind: Direction::INFERRED }
            .to_driver(cuda)
    }
}
