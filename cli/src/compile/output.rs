//! What `-o` writes: SPIR-V, and how to launch it. `docs/cli.md` defines the format, which users keep.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use ptx_to_spirv::{DataSegment, LaunchInput};
use serde_json::{Value, json};

use super::Compiled;

/// Adding a field keeps the version. Changing what one means does not.
const FORMAT_VERSION: u32 = 1;
const LONGEST_FILE_STEM: usize = 100;

pub enum Output<'a> {
    File(&'a Path),
    Folder(&'a Path),
}

impl<'a> Output<'a> {
    pub fn new(path: &'a Path, kernels: usize) -> Result<Self> {
        if path.extension().is_none_or(|extension| extension != "spv") {
            return Ok(Self::Folder(path));
        }
        ensure!(
            kernels == 1,
            "a .spv file holds one kernel, not {kernels}: choose with --kernel, or name a folder"
        );
        Ok(Self::File(path))
    }

    pub fn write(&self, target: Option<&str>, data: &DataSegment, kernels: &[Compiled]) -> Result<()> {
        let (description, files) = match *self {
            Self::File(path) => (path.with_extension("json"), vec![path.to_owned()]),
            Self::Folder(folder) => {
                fs::create_dir_all(folder).with_context(|| format!("can't make {}", folder.display()))?;
                let names = file_names(kernels.iter().map(|compiled| compiled.kernel.name.as_str()));
                (folder.join("kernels.json"), names.iter().map(|name| folder.join(name)).collect())
            }
        };
        let mut described = Vec::new();
        for (compiled, file) in kernels.iter().zip(&files) {
            let words = compiled.compilation.translation.spirv.iter();
            write(file, words.flat_map(|word| word.to_le_bytes()).collect())?;
            described.push(describe_kernel(compiled, file));
        }
        let all = json!({
            "format": FORMAT_VERSION,
            "vkcuda": env!("CARGO_PKG_VERSION"),
            "target": target,
            "data": describe_data(data),
            "kernels": described,
        });
        write(&description, format!("{all:#}\n").into_bytes())
    }
}

fn write(path: &Path, contents: Vec<u8>) -> Result<()> {
    fs::write(path, contents).with_context(|| format!("can't write {}", path.display()))
}

/// Short, harmless, and distinct even where case is ignored.
fn file_names<'a>(kernels: impl Iterator<Item = &'a str>) -> Vec<PathBuf> {
    let mut taken = HashSet::new();
    let name = |(index, kernel): (usize, &str)| {
        let harmless = kernel.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' });
        let stem: String = harmless.take(LONGEST_FILE_STEM).collect();
        if taken.insert(stem.to_ascii_lowercase()) {
            format!("{stem}.spv")
        } else {
            format!("{stem}-{index}.spv")
        }
    };
    kernels.enumerate().map(name).map(PathBuf::from).collect()
}

fn describe_kernel(Compiled { kernel, shape, compilation }: &Compiled, file: &Path) -> Value {
    let layout = &compilation.translation.layout;
    let specialization = layout.specialize(shape);
    let parameters = kernel.parameters.iter().map(|one| json!({ "offset": one.offset, "bytes": one.size }));
    let input = |&(input, offset): &(LaunchInput, u32)| json!({ "name": input_name(input), "offset": offset, "bytes": input.bytes() });
    json!({
        "name": kernel.name,
        "file": file.file_name().map(|name| name.to_string_lossy()),
        "entry_point": "main",
        "block": shape.block,
        "dynamic_shared_bytes": shape.dynamic_shared_bytes,
        "specialization_constants": specialization.constants(),
        "workgroup_size": specialization.workgroup_size(),
        "workgroup_memory_bytes": specialization.workgroup_memory_bytes(),
        "scratch_bytes_per_block": specialization.scratch_bytes_per_block(),
        "requires_full_subgroups": layout.requires_full_subgroups(),
        "parameters": parameters.collect::<Value>(),
        "parameter_bytes": kernel.parameter_bytes,
        "push_constant_bytes": layout.push_constant_bytes(),
        "inputs": layout.inputs().iter().map(input).collect::<Value>(),
    })
}

fn input_name(input: LaunchInput) -> String {
    let on_axis = |name, axis: u8| format!("{name}_{}", char::from(b'x' + axis));
    match input {
        LaunchInput::Parameters => "parameters".into(),
        LaunchInput::ModuleData | LaunchInput::ManagedData => "data".into(),
        LaunchInput::GridWorkspace => "grid_workspace".into(),
        LaunchInput::Scratch => "scratch".into(),
        LaunchInput::GridBase(axis) => on_axis("grid_base", axis),
        LaunchInput::GridSize(axis) => on_axis("grid_size", axis),
        LaunchInput::DynamicSharedBytes => "dynamic_shared_bytes".into(),
        // The rest point to memory whose layout is the driver's own.
        _ => "services".into(),
    }
}

fn describe_data(data: &DataSegment) -> Value {
    let hex = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>();
    let variables =
        data.variables.iter().map(|one| json!({ "name": one.name, "offset": one.offset, "bytes": one.size }));
    let contents =
        data.initial_bytes.iter().map(|(offset, bytes)| json!({ "offset": offset, "hex": hex(bytes) }));
    let addresses = data.relocations.iter().map(|one| {
        json!({ "offset": one.offset, "target": one.target, "first_byte": one.bytes.start, "bytes": one.bytes.len() })
    });
    json!({
        "bytes": data.size,
        "alignment": data.alignment,
        "variables": variables.collect::<Value>(),
        "contents": contents.collect::<Value>(),
        "addresses": addresses.collect::<Value>(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn kernel_names_become_plain_distinct_files() {
        let long = "k".repeat(300);
        let names = file_names(["../$a", "Sum", "sum", &long].into_iter());
        assert_eq!(names[..3], ["____a.spv", "Sum.spv", "sum-2.spv"].map(PathBuf::from));
        assert_eq!(names[3].as_os_str().len(), LONGEST_FILE_STEM + ".spv".len());
    }
}
