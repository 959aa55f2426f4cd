//! Loads and steers `vulkan_double.c`.

use std::collections::BTreeMap;
use std::ffi::{CStr, CString, c_char, c_long};
use std::fs;
use std::process::Command;

use libloading::Library;

use crate::succeed;

const LOADER: &str = "libvulkan.so.1";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    OutOfHostMemory = -1,
    OutOfDeviceMemory = -2,
    DeviceLost = -4,
}

pub struct Function {
    pub name: &'static str,
    pub can_fail: bool,
    pub reports_loss: bool,
    /// The function after it destroys what it makes.
    creates: bool,
    successes: c_long,
}

pub struct Double(&'static Library);

impl Double {
    /// Before `cuInit`, which then finds the double under the loader's name.
    pub fn install() -> Self {
        // SAFETY: the loader's initialisers are sound to run.
        let loader = unsafe { Library::new(LOADER) }.unwrap();
        let maps = fs::read_to_string("/proc/self/maps").unwrap();
        let mapped = maps.lines().find(|line| line.contains("/libvulkan.so")).unwrap();
        let loader_path = CString::new(&mapped[mapped.find('/').unwrap()..]).unwrap();
        drop(loader);

        let folder = tempfile::tempdir().unwrap();
        let (source, path) =
            (conformance::folder().join("tests/suite/vulkan_double.c"), folder.path().join(LOADER));
        let mut compile = Command::new("cc");
        succeed(
            compile.args(["-shared", "-fPIC", &format!("-Wl,-soname,{LOADER}"), "-o"]).arg(&path).arg(source),
        );
        // SAFETY: it has no initialisers.
        let double = Self(Box::leak(Box::new(unsafe { Library::new(path) }.unwrap())));
        double.symbol::<extern "C" fn(*const c_char)>("double_start")(loader_path.as_ptr());
        double
    }

    fn symbol<T: Copy>(&self, name: &str) -> T {
        // SAFETY: each use gives the signature that the C has, and the library stays loaded.
        *unsafe { self.0.get(name.as_bytes()) }.unwrap()
    }

    pub fn functions(&self) -> Vec<Function> {
        let describe =
            self.symbol::<extern "C" fn(i32, &mut i32, &mut c_long) -> *const c_char>("double_function");
        let function = |index| {
            let (mut traits, mut successes) = (0, 0);
            let name = describe(index, &mut traits, &mut successes);
            // SAFETY: a name is a literal of the library.
            let name = (!name.is_null()).then(|| unsafe { CStr::from_ptr(name) })?.to_str().unwrap();
            let [can_fail, reports_loss, creates] = [1, 2, 4].map(|bit| traits & bit != 0);
            Some(Function { name, can_fail, reports_loss, creates, successes })
        };
        (0..).map_while(function).collect()
    }

    /// How many there are of each kind, by the function that makes them.
    pub fn objects(&self) -> BTreeMap<&'static str, c_long> {
        let functions = self.functions();
        let pairs = functions.iter().zip(&functions[1..]).filter(|(make, _)| make.creates);
        pairs.map(|(make, destroy)| (make.name, make.successes - destroy.successes)).collect()
    }

    /// Lets `passes` calls of the function through. Its next call is the first of `failures`, of any function.
    /// Tells whether the last plan had begun.
    pub fn plan(&self, function: &str, passes: c_long, failures: c_long, failure: Failure) -> bool {
        let plan = self.symbol::<extern "C" fn(*const c_char, c_long, c_long, i32) -> bool>("double_plan");
        plan(CString::new(function).unwrap().as_ptr(), passes, failures, failure as i32)
    }

    /// Fails no more calls, and tells whether any has been.
    pub fn heal(&self) -> bool {
        self.plan("", 0, 0, Failure::OutOfHostMemory)
    }
}
