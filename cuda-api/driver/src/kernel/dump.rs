//! What `VKCUDA_DUMP_DIR` gets: each kernel's SPIR-V, and all that it takes to compile the kernel for another GPU.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{fs, io};

use ptx_to_spirv::{Addressing, FloatMode, stored};

use super::{Kernel, Shape};
use crate::image;

const FLOAT_MODES: [FloatMode; 3] = [FloatMode::Default, FloatMode::Strict, FloatMode::Fast];

/// A `.launch` file: one line, of these fields.
pub struct DumpedLaunch {
    pub module: PathBuf,
    pub float_mode: FloatMode,
    pub address_table: bool,
    pub block: [u32; 3],
    pub dynamic_shared_bytes: u32,
    pub kernel: String,
}

impl Kernel {
    pub(super) fn dump(&self, shape: Shape, spirv: &[u32]) {
        if let Some(directory) = &self.gpu().device.config.dump_directory
            && let Err(error) = self.write_dump(directory, shape, spirv)
        {
            log::warn!("can't write to VKCUDA_DUMP_DIR: {error}");
        }
    }

    fn write_dump(&self, directory: &Path, shape: Shape, spirv: &[u32]) -> io::Result<()> {
        let name = &self.info().name;
        fs::create_dir_all(directory)?;
        write(directory, name, "spv", bytemuck::cast_slice(spirv))?;
        let module = match &stored::sources(&self.0.program.source)[..] {
            [only] => write(directory, "module", "ptx", only)?,
            several => write(directory, "module", "elf", &image::pack(several))?,
        };
        let Shape { block: [x, y, z], dynamic_shared_bytes: shared, addressing, .. } = shape;
        let mode = self.gpu().device.config.float_mode;
        let table = addressing == Addressing::Table;
        let line = format!("{module} {mode:?} {table} {x} {y} {z} {shared} {name}\n");
        write(directory, name, "launch", line.as_bytes()).map(drop)
    }
}

/// Names the file by its contents, and returns that name.
fn write(directory: &Path, label: &str, extension: &str, contents: &[u8]) -> io::Result<String> {
    let label: String = label.chars().filter(|c| c.is_ascii_alphanumeric() || *c == '_').take(100).collect();
    let mut hasher = DefaultHasher::new();
    contents.hash(&mut hasher);
    let name = format!("{label}-{:016x}.{extension}", hasher.finish());
    fs::write(directory.join(&name), contents).map(|()| name)
}

impl DumpedLaunch {
    pub fn read_all(directory: &Path) -> io::Result<Vec<Self>> {
        let mut launches = Vec::new();
        for entry in fs::read_dir(directory)? {
            let path = entry?.path();
            if path.extension().is_some_and(|extension| extension == "launch") {
                let damaged = || io::Error::other(format!("{} is damaged", path.display()));
                launches.push(Self::parse(directory, &fs::read_to_string(&path)?).ok_or_else(damaged)?);
            }
        }
        Ok(launches)
    }

    fn parse(directory: &Path, line: &str) -> Option<Self> {
        let fields: Vec<_> = line.split_whitespace().collect();
        let [module, mode, table, x, y, z, shared, kernel] = fields[..] else { return None };
        Some(Self {
            module: directory.join(module),
            float_mode: FLOAT_MODES.into_iter().find(|known| format!("{known:?}") == mode)?,
            address_table: table.parse().ok()?,
            block: [x.parse().ok()?, y.parse().ok()?, z.parse().ok()?],
            dynamic_shared_bytes: shared.parse().ok()?,
            kernel: kernel.to_owned(),
        })
    }
}
