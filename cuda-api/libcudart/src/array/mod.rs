//! Arrays.

mod channels;
mod copy;

use cuda_types::*;

pub use self::channels::ChannelFormat;
use crate::copy::Extent;
use crate::exports::{In, Out, Result, ask};

exports! { in_context |cuda|
    cudaMallocArray(
        array: *mut CUarray, channels: In<ChannelFormat>, width: usize, height: usize, flags: u32,
    ) => {
        cuda.cuArray3DCreate_v2(array, &describe(channels.get()?, Extent { width, height, depth: 0 }, flags)?)
    };
    cudaMalloc3DArray(array: *mut CUarray, channels: In<ChannelFormat>, extent: Extent, flags: u32)
        => cuda.cuArray3DCreate_v2(array, &describe(channels.get()?, extent, flags)?);
    cudaMallocMipmappedArray(
        array: *mut CUmipmappedArray, channels: In<ChannelFormat>, extent: Extent, levels: u32, flags: u32,
    ) => cuda.cuMipmappedArrayCreate(array, &describe(channels.get()?, extent, flags)?, levels);
    cudaFreeArray(array: CUarray) => if array.is_null() { CUDA_SUCCESS } else { cuda.cuArrayDestroy(array) };
    cudaFreeMipmappedArray(array: CUmipmappedArray)
        => if array.is_null() { CUDA_SUCCESS } else { cuda.cuMipmappedArrayDestroy(array) };

    cudaGetMipmappedArrayLevel(out: *mut CUarray, array: CUmipmappedArray, level: u32)
        = cuMipmappedArrayGetLevel;
    cudaGetChannelDesc(channels: Out<ChannelFormat>, array: CUarray)
        => channels.set(Shape::of(cuda, array)?.channels);
    cudaArrayGetInfo(channels: Out<ChannelFormat>, extent: Out<Extent>, flags: Out<u32>, array: CUarray) => {
        let shape = Shape::of(cuda, array)?;
        channels.offer(shape.channels);
        extent.offer(shape.extent);
        flags.offer(shape.flags);
        CUDA_SUCCESS
    };
    cudaArrayGetPlane(out: *mut CUarray, array: CUarray, plane: u32) = cuArrayGetPlane;
    cudaArrayGetSparseProperties(out: *mut CUDA_ARRAY_SPARSE_PROPERTIES, array: CUarray)
        = cuArrayGetSparseProperties;
    cudaMipmappedArrayGetSparseProperties(out: *mut CUDA_ARRAY_SPARSE_PROPERTIES, array: CUmipmappedArray)
        = cuMipmappedArrayGetSparseProperties;
    cudaArrayGetMemoryRequirements(out: *mut CUDA_ARRAY_MEMORY_REQUIREMENTS, array: CUarray, device: CUdevice)
        = cuArrayGetMemoryRequirements;
    cudaMipmappedArrayGetMemoryRequirements(
        out: *mut CUDA_ARRAY_MEMORY_REQUIREMENTS, array: CUmipmappedArray, device: CUdevice,
    ) = cuMipmappedArrayGetMemoryRequirements;
}

pub fn describe(channels: ChannelFormat, extent: Extent, flags: u32) -> Result<CUDA_ARRAY3D_DESCRIPTOR> {
    let (Format, NumChannels) = channels.to_driver()?;
    let Extent { width: Width, height: Height, depth: Depth } = extent;
    Ok(CUDA_ARRAY3D_DESCRIPTOR { Width, Height, Depth, Format, NumChannels, Flags: flags })
}

pub struct Shape {
    pub channels: ChannelFormat,
    pub extent: Extent,
    flags: u32,
}

impl Shape {
    pub unsafe fn of(cuda: &Driver, array: CUarray) -> Result<Self> {
        let found = ask(|descriptor| cuda.cuArray3DGetDescriptor_v2(descriptor, array))?;
        Ok(Self {
            channels: ChannelFormat::from_driver(found.Format, found.NumChannels)?,
            extent: Extent { width: found.Width, height: found.Height, depth: found.Depth },
            flags: found.Flags,
        })
    }

    pub fn element_bytes(&self) -> usize {
        self.channels.bits.iter().sum::<i32>() as usize / 8
    }
}
