//! Texture and surface references, which CUDA 12 dropped.

use cuda_types::*;
use parking_lot::Mutex;

use crate::array::ChannelFormat;
use crate::error::{INVALID_SURFACE, INVALID_TEXTURE, INVALID_TEXTURE_BINDING};
use crate::exports::{In, Out, Outcome, Result, ask, valid};
use crate::registry::{Kind, Symbol};
use crate::texture::Sampling;

exports! { in_context |cuda|
    cudaBindTexture(
        offset: Out<usize>, host: *const Reference, start: CUdeviceptr, channels: In<ChannelFormat>,
        bytes: usize,
    ) => bind(cuda, host, channels.get()?, offset.raw(), |texture| {
        // The C++ overload's default size is the largest there is.
        let (mut base, mut size) = (0, 0);
        cuda.cuMemGetAddressRange_v2(&mut base, &mut size, start).check()?;
        let bytes = bytes.min(size - (start - base) as usize);
        ask(|offset| cuda.cuTexRefSetAddress_v2(offset, texture, start, bytes))
    });
    cudaBindTexture2D(
        offset: Out<usize>, host: *const Reference, start: CUdeviceptr, channels: In<ChannelFormat>,
        width: usize, height: usize, pitch: usize,
    ) => bind(cuda, host, channels.get()?, offset.raw(), |texture| {
        let (Format, NumChannels) = channels.get()?.to_driver()?;
        let shape = CUDA_ARRAY_DESCRIPTOR { Width: width, Height: height, Format, NumChannels };
        cuda.cuTexRefSetAddress2D_v3(texture, &shape, start, pitch).check().and(Ok(0))
    });
    cudaBindTextureToArray(host: *const Reference, array: CUarray, channels: In<ChannelFormat>)
        => bind(cuda, host, channels.get()?, &mut 0, |texture| {
            cuda.cuTexRefSetArray(texture, array, CU_TRSA_OVERRIDE_FORMAT).check().and(Ok(0))
        });
    cudaBindTextureToMipmappedArray(
        host: *const Reference, array: CUmipmappedArray, channels: In<ChannelFormat>,
    ) => bind(cuda, host, channels.get()?, &mut 0, |texture| {
            cuda.cuTexRefSetMipmappedArray(texture, array, CU_TRSA_OVERRIDE_FORMAT).check().and(Ok(0))
        });
    cudaUnbindTexture(host: *const Reference) => with_texture(cuda, host, |texture, handle| {
        *texture.offset.lock() = None;
        cuda.cuTexRefSetAddress_v2(&mut 0, handle, 0, 0).check()
    });
    cudaGetTextureAlignmentOffset(offset: Out<usize>, host: *const Reference) => {
        with_texture(cuda, host, |texture, _| {
            offset.set(texture.offset.lock().ok_or(INVALID_TEXTURE_BINDING)?)
        })
    };
    cudaGetTextureReference(out: Out<*const Reference>, host: *const Reference)
        => with_texture(cuda, host, |_, _| out.set(host));

    cudaBindSurfaceToArray(host: *const c_void, array: CUarray)
        => cuda.cuSurfRefSetArray(surface(cuda, host)?, array, 0);
    cudaGetSurfaceReference(out: Out<*const c_void>, host: *const c_void)
        => surface(cuda, host).and_then(|_| out.set(host));
}

/// `textureReference`, without its reserved end. Its settings take effect when it is bound.
#[repr(C)]
struct Reference {
    normalised_coordinates: i32,
    filter: CUfilter_mode,
    address_modes: [CUaddress_mode; 3],
    channels: ChannelFormat,
    srgb: i32,
    max_anisotropy: u32,
    level_filter: CUfilter_mode,
    level_bias: f32,
    min_level: f32,
    max_level: f32,
    exact_trilinear: i32,
}

pub struct Texture {
    normalised_reads: bool,
    /// How far the bound memory's start is past the texture's, while there is any.
    offset: Mutex<Option<usize>>,
}

impl Texture {
    pub fn new(normalised_reads: bool) -> Self {
        Self { normalised_reads, offset: Mutex::new(None) }
    }
}

unsafe fn module(cuda: &Driver, symbol: &Symbol) -> Result<CUmodule> {
    let library = symbol.library(cuda)?;
    ask(|module| cuda.cuLibraryGetModule(module, library))
}

unsafe fn surface(cuda: &Driver, host: *const c_void) -> Result<CUsurfref> {
    let symbol =
        Symbol::at(host).filter(|symbol| matches!(symbol.kind, Kind::Surface)).ok_or(INVALID_SURFACE)?;
    let module = module(cuda, &symbol)?;
    ask(|surface| cuda.cuModuleGetSurfRef(surface, module, symbol.name.as_ptr())).or(Err(INVALID_SURFACE))
}

unsafe fn with_texture(
    cuda: &Driver,
    host: *const Reference,
    work: impl FnOnce(&Texture, CUtexref) -> Result,
) -> Result {
    let symbol = Symbol::at(host.cast()).ok_or(INVALID_TEXTURE)?;
    let Kind::Texture(texture) = &symbol.kind else { return Err(INVALID_TEXTURE) };
    let module = module(cuda, &symbol)?;
    work(
        texture,
        ask(|handle| cuda.cuModuleGetTexRef(handle, module, symbol.name.as_ptr()))
            .or(Err(INVALID_TEXTURE))?,
    )
}

/// `attach` gives the texture its memory, and returns that memory's offset in it.
unsafe fn bind(
    cuda: &Driver,
    host: *const Reference,
    channels: ChannelFormat,
    out: *mut usize,
    attach: impl FnOnce(CUtexref) -> Result<usize>,
) -> Result {
    with_texture(cuda, host, |texture, handle| {
        configure(cuda, handle, &*host, texture.normalised_reads, channels)?;
        let offset = attach(handle)?;
        match out.as_mut() {
            Some(out) => *out = offset,
            None => valid(offset == 0)?,
        }
        *texture.offset.lock() = Some(offset);
        Ok(())
    })
}

unsafe fn configure(
    cuda: &Driver,
    texture: CUtexref,
    host: &Reference,
    normalised_reads: bool,
    channels: ChannelFormat,
) -> Result {
    let &Reference { normalised_coordinates, filter, srgb, exact_trilinear, .. } = host;
    let normalised_reads = normalised_reads.into();
    let sampling = Sampling {
        normalised_coordinates,
        normalised_reads,
        filter,
        srgb,
        exact_trilinear,
        ..Sampling::default()
    };
    sampling.check(channels)?;
    let (format, count) = channels.to_driver()?;
    cuda.cuTexRefSetFormat(texture, format, count as i32).check()?;
    cuda.cuTexRefSetFlags(texture, sampling.to_driver().flags).check()?;
    cuda.cuTexRefSetFilterMode(texture, filter).check()?;
    cuda.cuTexRefSetMaxAnisotropy(texture, host.max_anisotropy).check()?;
    cuda.cuTexRefSetMipmapFilterMode(texture, host.level_filter).check()?;
    cuda.cuTexRefSetMipmapLevelBias(texture, host.level_bias).check()?;
    cuda.cuTexRefSetMipmapLevelClamp(texture, host.min_level, host.max_level).check()?;
    (0..)
        .zip(host.address_modes)
        .try_for_each(|(axis, mode)| cuda.cuTexRefSetAddressMode(texture, axis, mode).check())
}
