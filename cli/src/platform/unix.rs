//! Linux.

use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

use anyhow::Result;

use crate::doctor::problem::{Kind, Problem};
use crate::run::prepend;

pub const DRIVER: &str = "libcuda.so.1";
/// What programs ask for, then what cargo builds.
pub const LIBRARY_NAMES: [&str; 2] = [DRIVER, "libcuda.so"];

pub const HOW_TO_GET_LOADER: &str =
    "install it: `apt install libvulkan1`, `dnf install vulkan-loader` or `pacman -S vulkan-icd-loader`";
pub const HOW_TO_GET_DRIVER: &str = "install your GPU's Vulkan driver: `apt install mesa-vulkan-drivers`, \
    `dnf install mesa-vulkan-drivers` or `pacman -S vulkan-radeon vulkan-intel`";
pub const HOW_TO_UPDATE_DRIVER: &str = "update Mesa, from your distribution's backports if need be, or run in vkcuda's container, which brings its own";

/// The libraries that go with the driver, each under its installed name and then cargo's. A symbol that is
/// asked for without a version comes from the first that has it.
const COMPANIONS: [[&str; 2]; 3] = [
    ["libcudart.so.12", "libcudart64_12.so"],
    ["libcudart.so.13", "libcudart64_13.so"],
    ["libcudart.so.11.0", "libcudart64_110.so"],
];

/// Makes the program get `driver`, and the libraries beside it, when it asks for NVIDIA's.
pub fn substitute(command: &mut Command, driver: &Path) -> Result<()> {
    let beside = |names: [&str; 2]| {
        names.map(|name| driver.with_file_name(name)).into_iter().find(|path| path.is_file())
    };
    for library in COMPANIONS.into_iter().rev().filter_map(beside).chain([driver.to_owned()]) {
        // A library that is loaded already answers to its soname, whatever the file's name and any RPATH say.
        // The loader splits this list at spaces, so such a path has to be found by its name.
        let has_space = library.as_os_str().as_encoded_bytes().contains(&b' ');
        prepend(
            command,
            "LD_PRELOAD",
            library.file_name().filter(|_| has_space).unwrap_or(library.as_os_str()),
        )?;
    }
    // For programs that open `libcuda.so`.
    prepend(command, "LD_LIBRARY_PATH", driver.parent().unwrap_or(driver).as_os_str())
}

/// Gives a file or a folder another name.
pub fn alias(original: &Path, name: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(original, name)
}

/// Returns only if the program can't start. It takes over this process, with its signals and exit status.
pub fn become_program(command: &mut Command) -> io::Error {
    command.exec()
}

/// The driver that a program gets when it is run without `vkcuda run`.
pub fn driver_that_programs_find() -> Option<PathBuf> {
    // Only the loader knows its whole search. Asked this way, it lists what it would load and runs none of it.
    let mut preloaded = env::var_os("LD_PRELOAD").unwrap_or_default();
    preloaded.push(format!(" {DRIVER}"));
    let mut trace = Command::new(env::current_exe().ok()?);
    trace.arg("--version").env("LD_TRACE_LOADED_OBJECTS", "1").env("LD_PRELOAD", preloaded);
    let listing = String::from_utf8_lossy(&trace.output().ok()?.stdout).into_owned();
    // A line is `NAME => PATH (ADDRESS)`, or `PATH (ADDRESS)`.
    let paths =
        listing.lines().filter_map(|line| line.trim_start().rsplit_once(" (")?.0.rsplit(" => ").next());
    let is_driver = |path: &PathBuf| {
        path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"libcuda.so"))
    };
    paths.map(PathBuf::from).find(is_driver)
}

/// What keeps this user from the GPUs' device files.
pub fn problems_with_device_files(has_gpu: bool) -> Vec<Problem> {
    let entries = fs::read_dir("/dev/dri").into_iter().flatten().flatten();
    let nodes = entries.filter(|entry| entry.file_name().as_encoded_bytes().starts_with(b"renderD"));
    let nodes: Vec<_> = nodes.map(|entry| entry.path()).collect();
    // NVIDIA's driver, and every driver under WSL, have other files.
    let has_others = ["/dev/nvidiactl", "/dev/dxg"].iter().any(|path| Path::new(path).exists());
    if nodes.is_empty() && !has_gpu && !has_others {
        return vec![Problem::new(
            Kind::NoRenderNode,
            "no GPU has a render node in /dev/dri",
            "give a container `--device /dev/dri`; elsewhere, see whether the kernel's amdgpu, i915 or xe driver \
             started (`lspci -k`, `sudo dmesg`)",
        )];
    }
    let failure = |node: &PathBuf| File::options().read(true).write(true).open(node).err();
    nodes.iter().filter_map(|node| Some(closed_render_node(node, &failure(node)?))).collect()
}

fn closed_render_node(node: &Path, error: &io::Error) -> Problem {
    // Root's group is no group to join. It is what a node has before udev's rules run.
    let remedy = match node.metadata().ok().filter(|file| file.gid() != 0) {
        Some(file) => format!(
            "join its group (`sudo usermod -aG {group} $USER`) and log in again; give a container \
             `--group-add {group}` with Docker, or `--group-add keep-groups` with Podman",
            group = file.gid()
        ),
        None => format!(
            "give it to a group that you are in, as udev's usual rules do: `sudo chgrp render {0} && sudo chmod g+rw {0}`",
            node.display()
        ),
    };
    Problem::new(Kind::NoPermission, format!("can't open {}: {error}", node.display()), remedy)
}
