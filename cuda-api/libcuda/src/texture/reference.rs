//! Texture and surface references: variables of a module that the host binds and sets up piece by piece.

use std::ffi::CStr;
use std::sync::Arc;

use cuda_types::*;
use parking_lot::Mutex;
use vkcuda::internal as driver;
use vkcuda::internal::texture::{Reference as Variable, Sampler};

use super::resource::{Resource, SAMPLER_FLAGS, is_linear};
use crate::argument::{Out, fill_list, list, offer};
use crate::array::format::format;
use crate::array::limits::PITCH_ALIGNMENT;
use crate::array::{Array, MipmappedArray};
use crate::context::Context;
use crate::device::TEXTURE_ALIGNMENT;
use crate::failure::{Result, invalid, valid};
use crate::function::Function;
use crate::handles;
use crate::module::Module;

/// NVIDIA's driver accepts it, though it has no documented meaning.
const IGNORED_FLAG: u32 = 4;

/// Where kernels read a reference.
struct Home {
    context: driver::Context,
    module: driver::Module,
    variable: Variable,
}

impl Home {
    fn publish(&self, sampled: Option<(driver::texture::Image, Sampler)>) -> Result {
        let sampled = sampled.as_ref().map(|(image, sampler)| (image, sampler));
        Ok(self.module.bind(&self.context, &self.variable, sampled)?)
    }
}

pub struct TextureReference {
    handle: CUtexref,
    /// One from `cuTexRefCreate` has none.
    home: Option<Home>,
    state: Mutex<State>,
}

handle_to!(CUtexref => TextureReference, else CUDA_ERROR_INVALID_HANDLE);

struct State {
    binding: Binding,
    format: (CUarray_format, u32),
    sampler: CUDA_TEXTURE_DESC,
}

enum Binding {
    Nothing,
    Array(Arc<Array>),
    Levels(Arc<MipmappedArray>),
    Linear {
        pointer: CUdeviceptr,
        bytes: usize,
    },
    /// Width, height and pitch.
    Pitched {
        pointer: CUdeviceptr,
        rows: [usize; 3],
    },
}

impl State {
    fn resource(&self) -> Result<Resource> {
        let format = format(self.format.0, self.format.1)?;
        match &self.binding {
            Binding::Nothing => invalid(),
            Binding::Array(array) => Ok(Resource::of_array(CU_RESOURCE_TYPE_ARRAY, array.clone())),
            Binding::Levels(array) => {
                Ok(Resource::of_array(CU_RESOURCE_TYPE_MIPMAPPED_ARRAY, array.whole.clone()))
            }
            &Binding::Linear { pointer, bytes } => Resource::linear(format, pointer, bytes),
            &Binding::Pitched { pointer, rows } => Resource::pitched(format, pointer, rows),
        }
    }
}

impl TextureReference {
    fn new(handle: usize, home: Option<Home>) -> Self {
        let sampler = CUDA_TEXTURE_DESC { addressMode: [CU_TR_ADDRESS_MODE_CLAMP; 3], ..Default::default() };
        let state = State { binding: Binding::Nothing, format: (CU_AD_FORMAT_FLOAT, 1), sampler };
        Self { handle: CUtexref(handle), home, state: Mutex::new(state) }
    }

    /// Settings may contradict each other on the way to their final values. Meanwhile it reads as zero.
    fn update(&self, change: impl FnOnce(&mut State)) -> Result {
        let mut state = self.state.lock();
        let was_bound = !matches!(state.binding, Binding::Nothing);
        change(&mut state);
        let sampled = state
            .resource()
            .and_then(|resource| {
                resource.sampled(&CUDA_TEXTURE_DESC {
                    flags: state.sampler.flags & SAMPLER_FLAGS,
                    ..state.sampler
                })
            })
            .ok();
        match &self.home {
            Some(home) if was_bound || sampled.is_some() => home.publish(sampled),
            _ => Ok(()),
        }
    }

    fn bind_array(&self, array: &Array, binding: Binding, flags: u32) -> Result {
        valid(flags & !CU_TRSA_OVERRIDE_FORMAT == 0)?;
        self.update(|state| {
            state.binding = binding;
            if flags == CU_TRSA_OVERRIDE_FORMAT {
                state.format = (array.description.Format, array.description.NumChannels);
            }
        })
    }

    fn sampler(&self) -> CUDA_TEXTURE_DESC {
        self.state.lock().sampler
    }
}

pub struct SurfaceReference {
    home: Home,
    array: Mutex<Option<Arc<Array>>>,
}

handle_to!(CUsurfref => SurfaceReference, else CUDA_ERROR_INVALID_HANDLE);

/// Gives a new module's references their handles, in the order of its source's.
fn create_references(owner: CUmodule, module: &driver::Module, context: &driver::Context) -> Vec<usize> {
    let create = |variable: &Variable| {
        let home = Home { context: context.clone(), module: module.clone(), variable: variable.clone() };
        let handle = handles::reserve();
        if variable.is_surface {
            handles::insert(
                handle,
                Some(owner.0),
                Arc::new(SurfaceReference { home, array: Mutex::default() }),
            );
        } else {
            handles::insert(handle, Some(owner.0), Arc::new(TextureReference::new(handle, Some(home))));
        }
        handle
    };
    module.source().data().references.iter().map(create).collect()
}

fn find_reference(module: &Module, name: &CStr, is_surface: bool) -> Result<usize> {
    valid(!name.is_empty())?;
    let is_it = |variable: &Variable| {
        variable.is_surface == is_surface && variable.name.as_bytes() == name.to_bytes()
    };
    let index = module.inner.source().data().references.iter().position(is_it).ok_or(CUDA_ERROR_NOT_FOUND)?;
    Ok(module.references.get_or_init(|| create_references(module.handle, &module.inner, &module.context))
        [index])
}

pub fn cuModuleGetTexRef(out: Out<CUtexref>, module: Arc<Module>, name: &CStr) -> Result {
    out.set(CUtexref(find_reference(&module, name, false)?))
}

pub fn cuModuleGetSurfRef(out: Out<CUsurfref>, module: Arc<Module>, name: &CStr) -> Result {
    out.set(CUsurfref(find_reference(&module, name, true)?))
}

/// A kernel reads its module's references without being told.
pub fn cuParamSetTexRef(_: Arc<Function>, _unit: i32, reference: Arc<TextureReference>) -> Result {
    valid(!matches!(reference.state.lock().binding, Binding::Nothing))
}

pub fn cuTexRefCreate(out: Out<CUtexref>) -> Result {
    out.set(
        handles::create(Context::current()?.as_owner(), |handle| TextureReference::new(handle, None)).handle,
    )
}

pub fn cuTexRefDestroy(reference: Arc<TextureReference>) -> Result {
    if reference.home.is_none() {
        handles::remove(reference.handle.0);
    }
    Ok(())
}

pub fn cuTexRefSetArray(reference: Arc<TextureReference>, array: Arc<Array>, flags: u32) -> Result {
    reference.bind_array(&array, Binding::Array(array.clone()), flags)
}

pub fn cuTexRefSetMipmappedArray(
    reference: Arc<TextureReference>,
    array: Arc<MipmappedArray>,
    flags: u32,
) -> Result {
    reference.bind_array(&array.whole, Binding::Levels(array.clone()), flags)
}

pub fn cuTexRefSetAddress_v2(
    offset: Option<Out<usize>>,
    reference: Arc<TextureReference>,
    pointer: CUdeviceptr,
    bytes: usize,
) -> Result {
    let excess = pointer % u64::from(TEXTURE_ALIGNMENT);
    let (pointer, bytes) = (pointer - excess, bytes.saturating_add(excess as usize));
    let (name, channels) = reference.state.lock().format;
    valid(excess == 0 || offset.is_some())?;
    if pointer != 0 {
        Resource::linear(format(name, channels)?, pointer, bytes)?;
    }
    reference.update(|state| state.binding = Binding::Linear { pointer, bytes })?;
    offer(offset, excess as usize)
}

pub fn cuTexRefSetAddress2D_v3(
    reference: Arc<TextureReference>,
    description: &CUDA_ARRAY_DESCRIPTOR,
    pointer: CUdeviceptr,
    pitch: usize,
) -> Result {
    valid(pitch.is_multiple_of(PITCH_ALIGNMENT))?;
    cuTexRefSetAddress2D_v2(reference, description, pointer, pitch)
}

pub fn cuTexRefSetAddress2D_v2(
    reference: Arc<TextureReference>,
    description: &CUDA_ARRAY_DESCRIPTOR,
    pointer: CUdeviceptr,
    pitch: usize,
) -> Result {
    let &CUDA_ARRAY_DESCRIPTOR { Width, Height, Format, NumChannels } = description;
    let rows = [Width, Height, pitch];
    let texel_bytes =
        Resource::pitched(format(Format, NumChannels)?, pointer, rows)?.image.format.texel_bytes() as usize;
    valid(Width * texel_bytes <= pitch && pitch.is_multiple_of(texel_bytes))?;
    reference.update(|state| {
        (state.binding, state.format) = (Binding::Pitched { pointer, rows }, (Format, NumChannels))
    })
}

pub fn cuTexRefGetAddress_v2(out: Out<CUdeviceptr>, reference: Arc<TextureReference>) -> Result {
    match reference.state.lock().binding {
        Binding::Linear { pointer, .. } | Binding::Pitched { pointer, .. } => out.set(pointer),
        _ => invalid(),
    }
}

pub fn cuTexRefGetArray(out: Out<CUarray>, reference: Arc<TextureReference>) -> Result {
    match &reference.state.lock().binding {
        Binding::Array(array) => out.set(array.handle),
        _ => invalid(),
    }
}

pub fn cuTexRefGetMipmappedArray(out: Out<CUmipmappedArray>, reference: Arc<TextureReference>) -> Result {
    match &reference.state.lock().binding {
        Binding::Levels(array) => out.set(array.handle),
        _ => invalid(),
    }
}

pub fn cuTexRefSetFormat(reference: Arc<TextureReference>, name: CUarray_format, channels: i32) -> Result {
    // NVIDIA's driver checks no more than this.
    valid(matches!(channels, 0..=2 | 4))?;
    reference.update(|state| state.format = (name, channels.cast_unsigned()))
}

pub fn cuTexRefGetFormat(
    name: Option<Out<CUarray_format>>,
    channels: Option<Out<i32>>,
    reference: Arc<TextureReference>,
) -> Result {
    let format = reference.state.lock().format;
    offer(name, format.0)?;
    offer(channels, format.1.cast_signed())
}

pub fn cuTexRefSetAddressMode(reference: Arc<TextureReference>, axis: i32, mode: CUaddress_mode) -> Result {
    valid((0..3).contains(&axis))?;
    let mode = if mode.name().is_some() { mode } else { CU_TR_ADDRESS_MODE_CLAMP };
    reference.update(|state| state.sampler.addressMode[axis as usize] = mode)
}

pub fn cuTexRefGetAddressMode(
    out: Out<CUaddress_mode>,
    reference: Arc<TextureReference>,
    axis: i32,
) -> Result {
    valid((0..3).contains(&axis))?;
    out.set(reference.sampler().addressMode[axis as usize])
}

/// The pair of functions for one field of the sampler, with what makes a value valid.
macro_rules! settings {
    ($($set:ident, $get:ident: $field:ident: $type:ty, $is_valid:expr;)*) => {$(
        pub fn $set(reference: Arc<TextureReference>, value: $type) -> Result {
            valid($is_valid(value))?;
            reference.update(|state| state.sampler.$field = value)
        }

        pub fn $get(out: Out<$type>, reference: Arc<TextureReference>) -> Result {
            out.set(reference.sampler().$field)
        }
    )*};
}

settings! {
    cuTexRefSetFilterMode, cuTexRefGetFilterMode: filterMode: CUfilter_mode, |_| true;
    cuTexRefSetMipmapFilterMode, cuTexRefGetMipmapFilterMode: mipmapFilterMode: CUfilter_mode, |mode| is_linear(mode).is_ok();
    cuTexRefSetMipmapLevelBias, cuTexRefGetMipmapLevelBias: mipmapLevelBias: f32, |_| true;
    cuTexRefSetFlags, cuTexRefGetFlags: flags: u32, |flags| flags & !(SAMPLER_FLAGS | IGNORED_FLAG) == 0;
}

pub fn cuTexRefSetMipmapLevelClamp(reference: Arc<TextureReference>, least: f32, most: f32) -> Result {
    reference.update(|state| {
        (state.sampler.minMipmapLevelClamp, state.sampler.maxMipmapLevelClamp) = (least, most)
    })
}

pub fn cuTexRefGetMipmapLevelClamp(
    least: Out<f32>,
    most: Out<f32>,
    reference: Arc<TextureReference>,
) -> Result {
    let sampler = reference.sampler();
    least.set(sampler.minMipmapLevelClamp)?;
    most.set(sampler.maxMipmapLevelClamp)
}

pub fn cuTexRefSetMaxAnisotropy(reference: Arc<TextureReference>, most: u32) -> Result {
    reference.update(|state| state.sampler.maxAnisotropy = most)
}

pub fn cuTexRefGetMaxAnisotropy(out: Out<i32>, reference: Arc<TextureReference>) -> Result {
    out.set(reference.sampler().maxAnisotropy.cast_signed())
}

pub unsafe fn cuTexRefSetBorderColor(reference: Arc<TextureReference>, colour: *mut f32) -> Result {
    // SAFETY: a colour has four channels.
    let colour = unsafe { list(colour, 4) }?;
    reference.update(|state| state.sampler.borderColor.copy_from_slice(colour))
}

pub unsafe fn cuTexRefGetBorderColor(colour: *mut f32, reference: Arc<TextureReference>) -> Result {
    // SAFETY: a colour has four channels.
    unsafe { fill_list(colour, 4, reference.sampler().borderColor) }
}

pub fn cuSurfRefSetArray(reference: Arc<SurfaceReference>, array: Arc<Array>, flags: u32) -> Result {
    valid(flags == 0 && array.description.Flags & CUDA_ARRAY3D_SURFACE_LDST != 0)?;
    let mut bound = reference.array.lock();
    reference.home.publish(Some((array.inner.image().clone(), Sampler::SURFACE)))?;
    *bound = Some(array);
    Ok(())
}

pub fn cuSurfRefGetArray(out: Out<CUarray>, reference: Arc<SurfaceReference>) -> Result {
    out.set(reference.array.lock().as_ref().ok_or(CUDA_ERROR_INVALID_VALUE)?.handle)
}
