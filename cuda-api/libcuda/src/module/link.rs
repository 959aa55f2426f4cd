//! Linking. The output keeps its inputs' PTX, to be translated when its kernels are launched.

use std::ffi::CStr;
use std::sync::Arc;

use cuda_types::*;
use parking_lot::Mutex;
use ptx_to_spirv::ErrorKind;
use vkcuda::internal::Reported;
use vkcuda::internal::image::{self, Format};

pub use self::{
    cuLinkAddData as cuLinkAddData_v2, cuLinkAddFile as cuLinkAddFile_v2, cuLinkCreate as cuLinkCreate_v2,
};
use super::Jit;
use crate::argument::{Out, list, offer, read_file};
use crate::context::Context;
use crate::failure::{Failure, Result, invalid, require, unsupported, valid};
use crate::handles;

/// The output counts its sections in 16 bits.
const MAX_SOURCES: usize = 60_000;

pub struct Link {
    handle: CUlinkState,
    state: Mutex<(Jit, Inputs)>,
}

handle_to!(CUlinkState => Link, else CUDA_ERROR_INVALID_HANDLE);

#[derive(Default)]
pub(super) struct Inputs {
    sources: Vec<Vec<u8>>,
    /// The members of libraries, which are linked only if something is undefined without them.
    members: Vec<Vec<u8>>,
    output: Option<Vec<u8>>,
}

impl Inputs {
    pub fn add(&mut self, kind: CUjitInputType, data: &[u8]) -> Result {
        valid(self.output.is_none())?;
        let architecture = Reported::get()?.architecture;
        let images = match kind {
            CU_JIT_INPUT_PTX | CU_JIT_INPUT_FATBINARY => vec![data],
            CU_JIT_INPUT_CUBIN if Format::of(data) == Format::Elf => vec![data],
            CU_JIT_INPUT_CUBIN => Vec::new(),
            CU_JIT_INPUT_OBJECT | CU_JIT_INPUT_LIBRARY => image::embedded_fatbins(data),
            CU_JIT_INPUT_NVVM => return unsupported("NVVM input, which link-time optimisation makes"),
            _ => return invalid(),
        };
        require(!images.is_empty(), CUDA_ERROR_INVALID_IMAGE)?;
        for image in images {
            let sources = image::sources(image, architecture);
            if kind == CU_JIT_INPUT_LIBRARY {
                // A member without PTX does no harm unless it is needed.
                self.members.extend(sources.into_iter().flatten().map(Vec::from));
                continue;
            }
            for source in sources? {
                match ptx_to_spirv::Module::parse(&source) {
                    Err(error) if error.kind() != ErrorKind::Link => {
                        return Err(vkcuda::Error::from(error).into());
                    }
                    _ => self.sources.push(source.into_owned()),
                }
            }
        }
        Ok(())
    }

    pub fn complete(&mut self) -> Result<&[u8]> {
        if self.output.is_none() {
            let mut sources: Vec<_> = self.sources.iter().map(Vec::as_slice).collect();
            let mut linked = ptx_to_spirv::Module::link(&sources);
            if linked.is_err() && !self.members.is_empty() {
                sources.extend(self.members.iter().map(Vec::as_slice));
                linked = ptx_to_spirv::Module::link(&sources);
            }
            linked.map_err(|error| Failure::explained(CUDA_ERROR_INVALID_SOURCE, error))?;
            valid(sources.len() <= MAX_SOURCES)?;
            self.output = Some(image::pack(&sources));
        }
        Ok(self.output.get_or_insert_default())
    }
}

impl Link {
    fn add(&self, kind: CUjitInputType, data: &[u8], mut own_options: Jit) -> Result {
        let (jit, inputs) = &mut *self.state.lock();
        jit.run(|| own_options.run(|| inputs.add(kind, data)))
    }
}

pub unsafe fn cuLinkCreate(
    count: u32,
    options: *mut CUjit_option,
    values: *mut *mut c_void,
    out: Out<CUlinkState>,
) -> Result {
    Context::current()?;
    // SAFETY: the program keeps the values and their buffers for as long as the link.
    let state = Mutex::new((unsafe { Jit::new(count, options, values) }?, Inputs::default()));
    out.set(handles::create(None, |handle| Link { handle: CUlinkState(handle), state }).handle)
}

pub unsafe fn cuLinkAddData(
    link: Arc<Link>,
    kind: CUjitInputType,
    data: *mut c_void,
    bytes: usize,
    _name: *const c_char,
    count: u32,
    options: *mut CUjit_option,
    values: *mut *mut c_void,
) -> Result {
    valid(bytes > 0)?;
    // SAFETY: the program gives the length of its data and of its options.
    unsafe { link.add(kind, list(data.cast(), bytes)?, Jit::new(count, options, values)?) }
}

pub unsafe fn cuLinkAddFile(
    link: Arc<Link>,
    kind: CUjitInputType,
    path: &CStr,
    count: u32,
    options: *mut CUjit_option,
    values: *mut *mut c_void,
) -> Result {
    // SAFETY: the program gives the length of its options.
    link.add(kind, &read_file(path)?, unsafe { Jit::new(count, options, values) }?)
}

/// The image lasts as long as the link.
pub fn cuLinkComplete(link: Arc<Link>, image: Out<*mut c_void>, bytes: Option<Out<usize>>) -> Result {
    let (jit, inputs) = &mut *link.state.lock();
    let output = jit.run(|| inputs.complete())?;
    offer(bytes, output.len())?;
    image.set(output.as_ptr().cast_mut().cast())
}

pub fn cuLinkDestroy(link: Arc<Link>) -> Result {
    handles::remove(link.handle.0);
    Ok(())
}
