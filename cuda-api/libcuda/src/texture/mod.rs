//! Texture and surface objects.

mod reference;
mod resource;

use std::sync::Arc;

use cuda_types::*;
use vkcuda::internal::Device;
use vkcuda::internal::texture::{Image, Sampler, Texture};

pub use self::reference::*;
use self::resource::Resource;
use crate::argument::Out;
use crate::array::format::format;
use crate::array::limits::linear_texels;
use crate::context::Context;
use crate::failure::{Result, valid};
use crate::handles;

/// An object of either kind. Its handle is the one that kernels use.
struct Object {
    _texture: Texture,
    _resource: Resource,
    resource: CUDA_RESOURCE_DESC,
    /// A surface has none.
    sampler: Option<CUDA_TEXTURE_DESC>,
    view: Option<CUDA_RESOURCE_VIEW_DESC>,
}

/// A kernel's handle is an aligned pointer, so with its lowest bit set it is unlike any other in the table.
fn key(handle: u64) -> usize {
    handle as usize ^ 1
}

impl Object {
    fn create(
        context: &Context,
        (image, sampler): &(Image, Sampler),
        complete: impl FnOnce(Texture) -> Self,
    ) -> Result<u64> {
        let texture = Texture::new(&context.inner, image, sampler)?;
        let handle = texture.handle();
        handles::insert(key(handle), context.as_owner(), Arc::new(complete(texture)));
        Ok(handle)
    }

    fn find(handle: u64, is_surface: bool) -> Result<Arc<Self>> {
        let found = handles::get::<Self>(key(handle)).filter(|found| found.sampler.is_none() == is_surface);
        Ok(found.ok_or(CUDA_ERROR_INVALID_VALUE)?)
    }

    fn destroy(handle: u64, is_surface: bool) -> Result {
        if handle != 0 {
            Self::find(handle, is_surface)?;
            handles::remove(key(handle));
        }
        Ok(())
    }
}

pub unsafe fn cuTexObjectCreate(
    out: Out<CUtexObject>,
    resource: &CUDA_RESOURCE_DESC,
    sampler: &CUDA_TEXTURE_DESC,
    view: *const CUDA_RESOURCE_VIEW_DESC,
) -> Result {
    let (context, mut checked) = (Context::current()?, Resource::new(resource)?);
    // SAFETY: the view is null or valid.
    let view = unsafe { view.as_ref() }.copied();
    view.iter().try_for_each(|view| checked.apply(view))?;
    out.set(Object::create(&context, &checked.sampled(sampler)?, |texture| Object {
        _texture: texture,
        _resource: checked,
        resource: *resource,
        sampler: Some(*sampler),
        view,
    })?)
}

pub fn cuTexObjectDestroy(texture: CUtexObject) -> Result {
    Object::destroy(texture, false)
}

pub fn cuTexObjectGetResourceDesc(out: Out<CUDA_RESOURCE_DESC>, texture: CUtexObject) -> Result {
    out.set(Object::find(texture, false)?.resource)
}

pub fn cuTexObjectGetTextureDesc(out: Out<CUDA_TEXTURE_DESC>, texture: CUtexObject) -> Result {
    // NVIDIA's driver doesn't give the border colour back.
    out.set(CUDA_TEXTURE_DESC {
        borderColor: [0.0; 4],
        ..Object::find(texture, false)?.sampler.unwrap_or_default()
    })
}

pub fn cuTexObjectGetResourceViewDesc(out: Out<CUDA_RESOURCE_VIEW_DESC>, texture: CUtexObject) -> Result {
    out.set(Object::find(texture, false)?.view.unwrap_or_default())
}

pub fn cuSurfObjectCreate(out: Out<CUsurfObject>, resource: &CUDA_RESOURCE_DESC) -> Result {
    valid(resource.resType == CU_RESOURCE_TYPE_ARRAY)?;
    let (context, checked) = (Context::current()?, Resource::new(resource)?);
    valid(!checked.image.format.is_compressed())?;
    out.set(Object::create(&context, &(checked.image.clone(), Sampler::SURFACE), |texture| Object {
        _texture: texture,
        _resource: checked,
        resource: *resource,
        sampler: None,
        view: None,
    })?)
}

pub fn cuSurfObjectDestroy(surface: CUsurfObject) -> Result {
    Object::destroy(surface, true)
}

pub fn cuSurfObjectGetResourceDesc(out: Out<CUDA_RESOURCE_DESC>, surface: CUsurfObject) -> Result {
    out.set(Object::find(surface, true)?.resource)
}

pub fn cuDeviceGetTexture1DLinearMaxWidth(
    out: Out<usize>,
    name: CUarray_format,
    channels: u32,
    _: &'static Device,
) -> Result {
    out.set(linear_texels(format(name, channels)?.element_bytes()))
}
