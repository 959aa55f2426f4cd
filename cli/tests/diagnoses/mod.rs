//! Each of the doctor's diagnoses, with its fault set up.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::{TempDir, tempdir};

use crate::{NO_DRIVER, Ran, VKCUDA, client_of_another_driver, library, run, succeed, vkcuda};

const DOCTOR: [&str; 2] = ["doctor", "--json"];

struct Report(Value);

impl Report {
    #[track_caller]
    fn of(command: &mut Command) -> Self {
        let Ran { status, out, errors } = run(command);
        let report: Value = serde_json::from_str(&out).unwrap_or_else(|_| panic!("{status}: {out}{errors}"));
        assert_eq!(report["ok"], json!(status.success()));
        Self(report)
    }

    fn problem(&self, kind: &str) -> Option<&Value> {
        self.0["problems"].as_array().unwrap().iter().find(|problem| problem["kind"] == kind)
    }

    #[track_caller]
    fn names(self, kind: &str, cause: &str, remedy: &str) -> Self {
        let has = |field: &str, text| {
            self.problem(kind).is_some_and(|one| one[field].as_str().unwrap().contains(text))
        };
        assert!(has("cause", cause) && has("remedy", remedy), "{:#}", self.0);
        self
    }

    #[track_caller]
    fn lacks(self, kind: &str) -> Self {
        assert_eq!(self.problem(kind), None);
        self
    }

    #[track_caller]
    fn fails(self) {
        assert_eq!(self.0["ok"], json!(false));
    }
}

/// The doctor, with the driver of `poor_driver.c` and no other.
fn with_poor_driver(folder: &TempDir, minor_version: u32) -> Command {
    let [driver, manifest] = ["poor.so", "poor.json"].map(|name| folder.path().join(name));
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/diagnoses/poor_driver.c");
    let minor = format!("-DMINOR={minor_version}");
    succeed(Command::new("cc").args(["-shared", "-fPIC", &minor, "-o"]).args([&driver, &source]));
    let entry = json!({ "library_path": driver, "api_version": format!("1.{minor_version}.0") });
    fs::write(&manifest, json!({ "file_format_version": "1.0.0", "ICD": entry }).to_string()).unwrap();
    let mut doctor = vkcuda(&DOCTOR);
    doctor.envs(NO_DRIVER.map(|(name, _)| (name, &manifest)));
    doctor
}

/// The doctor, without privileges, in a namespace whose `/dev` has only what `script` puts there.
fn with_device_files(script: &str) -> Command {
    let script = format!(
        "mount -t tmpfs none /dev && mkdir /dev/dri && {script} && exec setpriv --bounding-set=-all --inh-caps=-all \"$@\""
    );
    let mut doctor = Command::new("unshare");
    doctor
        .args(["--map-root-user", "--mount", "sh", "-c", &script, "sh", VKCUDA])
        .args(DOCTOR)
        .envs(NO_DRIVER);
    doctor
}

#[test]
fn no_loader() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("libvulkan.so.1"), "junk").unwrap();
    let report = Report::of(vkcuda(&DOCTOR).env("LD_LIBRARY_PATH", folder.path()));
    report.names("no_loader", "no Vulkan loader", "libvulkan1").lacks("no_driver").fails();
}

#[test]
fn no_driver() {
    let report = Report::of(vkcuda(&DOCTOR).envs(NO_DRIVER));
    let report = report.names("no_driver", "found no driver", "mesa-vulkan-drivers");
    report.names("no_driver", "found no driver", "unset VK_DRIVER_FILES").lacks("no_loader").fails();
}

#[test]
fn no_render_node() {
    let report = Report::of(&mut with_device_files("touch /dev/dri/card0"));
    report.names("no_render_node", "/dev/dri", "--device /dev/dri").fails();
}

#[test]
fn no_permission_on_the_render_node() {
    let nodes = "touch /dev/dri/renderD128 /dev/dri/renderD129";
    Report::of(&mut with_device_files(nodes)).lacks("no_permission").lacks("no_render_node");
    let report = Report::of(&mut with_device_files(&format!("{nodes} && chmod 0 /dev/dri/renderD129")));
    report.names("no_permission", "/dev/dri/renderD129: Permission denied", "group").fails();
}

#[test]
fn a_driver_too_old() {
    let report = Report::of(&mut with_poor_driver(&tempdir().unwrap(), 1));
    report.names("old_driver", "Poor GPU is not used: its driver has Vulkan 1.1", "update Mesa").fails();
}

#[test]
fn a_missing_feature() {
    let report = Report::of(&mut with_poor_driver(&tempdir().unwrap(), 2));
    report.names("missing_feature", "shaderInt64", "update Mesa").lacks("old_driver").fails();
}

#[test]
fn another_libcuda_ahead_of_ours() {
    let (other, ours) = (client_of_another_driver(), tempdir().unwrap());
    let other_driver = other.path().join("libcuda.so.1");
    std::os::unix::fs::symlink(library(), ours.path().join("libcuda.so.1")).unwrap();
    let searching = |folders: [&TempDir; 2]| {
        let mut doctor = vkcuda(&DOCTOR);
        doctor.env("LD_LIBRARY_PATH", std::env::join_paths(folders.map(TempDir::path)).unwrap());
        doctor.envs(NO_DRIVER);
        doctor
    };
    Report::of(&mut searching([&ours, &other])).lacks("other_library");
    for doctor in
        [&mut searching([&other, &ours]), searching([&ours, &other]).env("LD_PRELOAD", &other_driver)]
    {
        Report::of(doctor).names("other_library", other_driver.to_str().unwrap(), "vkcuda run");
    }
}

#[test]
fn the_command_without_its_library() {
    let folder = tempdir().unwrap();
    succeed(Command::new("cp").arg(VKCUDA).arg(folder.path()));
    let report = Report::of(Command::new(folder.path().join("vkcuda")).args(DOCTOR).envs(NO_DRIVER));
    report.names("no_library", "libcuda.so.1", "docs/install.md");
}

#[test]
fn variables() {
    let with = |name, value| Report::of(vkcuda(&DOCTOR).env(name, value));
    with("CUDA_VISIBLE_DEVICES", "").names("hidden_device", "hides it", "unset CUDA_VISIBLE_DEVICES").fails();
    with("VKCUDA_FP", "quick").names("bad_variable", "VKCUDA_FP", "unset the variable").fails();
}

#[test]
fn a_cache_that_cannot_be_written() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut doctor = vkcuda(&DOCTOR);
    doctor.env("VKCUDA_CACHE_DIR", file.path()).env_remove("CUDA_CACHE_DISABLE").envs(NO_DRIVER);
    Report::of(&mut doctor).names("no_cache", "can't be written", "VKCUDA_CACHE_DIR");
}
