//! What libcuda promises where NVIDIA's driver gives no answer to compare with: its messages, its refusals,
//! and its checks of handles that would crash that driver.

use std::collections::BTreeSet;
use std::ffi::CString;
use std::process::Command;
use std::ptr::{null, null_mut};
use std::{env, fs, thread};

use conformance::{Gpu, Succeed, gpu};
use cuda_types::*;

use crate::{libcuda, succeed};

const LIBRARY_VARIABLE: &str = "LIBCUDA_UNDER_TEST";

/// Runs `body` in a new process, as this same test, and gives what it printed. In that process it gives nothing.
fn printed_by(environment: &[(&str, &str)], body: impl FnOnce(&'static Driver)) -> Option<String> {
    if let Some(library) = env::var_os(LIBRARY_VARIABLE) {
        body(gpu::load(library.as_ref()).unwrap());
        return None;
    }
    let mut child = Command::new(env::current_exe().unwrap());
    child.args([thread::current().name().unwrap(), "--exact", "--nocapture"]);
    let printed = succeed(
        child.env(LIBRARY_VARIABLE, libcuda()).env_remove("VKCUDA_LOG").envs(environment.iter().copied()),
    );
    assert!(printed.contains("1 passed"), "{printed}");
    Some(printed)
}

/// Checks that `body` passes, and that each of `expected` is printed exactly once.
#[track_caller]
fn prints_once(expected: &[&str], environment: &[(&str, &str)], body: impl FnOnce(&'static Driver)) {
    if let Some(printed) = printed_by(environment, body) {
        for text in expected {
            assert_eq!(printed.matches(text).count(), 1, "{text:?} in:\n{printed}");
        }
    }
}

/// Calls the driver.
macro_rules! cu {
    ($cuda:ident.$($call:tt)*) => {
        // SAFETY: every pointer is null or to a local of the right size, and libcuda checks handles.
        unsafe { $cuda.$($call)* }
    };
}

mod arguments;
#[cfg(target_os = "linux")]
mod double;
#[cfg(target_os = "linux")]
mod failures;
#[cfg(target_os = "linux")]
mod interop;
#[cfg(target_os = "linux")]
mod soak;
mod textures;
#[cfg(target_os = "linux")]
mod workload;

fn ptx(body: &str) -> CString {
    CString::new(format!(".version 8.0\n.target sm_90a\n.address_size 64\n{body}")).unwrap()
}

fn load(cuda: &Driver, image: *const c_void) -> Result<CUmodule, CUresult> {
    let mut module = CUmodule::NULL;
    cu!(cuda.cuModuleLoadData(&mut module, image)).into_result().map(|()| module)
}

fn function(cuda: &Driver, module: CUmodule, name: &std::ffi::CStr) -> CUfunction {
    let mut function = CUfunction::NULL;
    cu!(cuda.cuModuleGetFunction(&mut function, module, name.as_ptr())).succeed();
    function
}

fn launch(cuda: &Driver, function: CUfunction, stream: CUstream) -> CUresult {
    cu!(cuda.cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, stream, null_mut(), null_mut()))
}

#[test]
fn without_a_vulkan_driver_there_is_no_device_and_a_reason() {
    let nowhere = [("VK_DRIVER_FILES", "/no/such.json"), ("VK_ICD_FILENAMES", "/no/such.json")];
    prints_once(&["found no driver", "vkcuda doctor"], &nowhere, |cuda| {
        assert_eq!(cu!(cuda.cuInit(0)), CUDA_ERROR_NO_DEVICE);
    });
}

#[test]
fn without_a_vulkan_loader_there_is_no_device_and_a_reason() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("libvulkan.so.1"), "not a library").unwrap();
    prints_once(&["no Vulkan loader"], &[("LD_LIBRARY_PATH", folder.path().to_str().unwrap())], |cuda| {
        assert_eq!(cu!(cuda.cuInit(0)), CUDA_ERROR_NO_DEVICE);
    });
}

#[test]
fn what_is_reported_can_be_overridden() {
    prints_once(&[], &[("VKCUDA_COMPUTE_CAPABILITY", "7.5"), ("VKCUDA_DRIVER_VERSION", "12040")], |cuda| {
        let (gpu, mut version) = (Gpu::open(cuda), 0);
        cu!(cuda.cuDriverGetVersion(&mut version)).succeed();
        let capability =
            [CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR];
        assert_eq!((version, capability.map(|part| gpu.attribute(part))), (12040, [7, 5]));
    });
}

#[test]
fn a_variable_that_cannot_be_read_is_named() {
    prints_once(
        &["VKCUDA_COMPUTE_CAPABILITY is \"sm_80\""],
        &[("VKCUDA_COMPUTE_CAPABILITY", "sm_80")],
        |cuda| {
            assert_eq!(cu!(cuda.cuInit(0)), CUDA_ERROR_INVALID_VALUE);
        },
    );
}

#[test]
fn bad_ptx_is_explained_with_its_line() {
    prints_once(&["CUDA_ERROR_INVALID_PTX: line 6", "mov.u32 %undeclared, 1;"], &[], |cuda| {
        Gpu::open(cuda);
        let source = ptx(".entry broken()\n{\n    mov.u32 %undeclared, 1;\n}");
        assert_eq!(load(cuda, source.as_ptr().cast()), Err(CUDA_ERROR_INVALID_PTX));
    });
}

#[test]
fn an_unsupported_instruction_fails_only_its_own_kernel() {
    prints_once(&["kernel `too_new`: line 4"], &[], |cuda| {
        Gpu::open(cuda);
        let source = ptx(".entry too_new() { wgmma.fence.sync.aligned; ret; }\n.entry plain() { ret; }");
        let module = load(cuda, source.as_ptr().cast()).unwrap();
        assert_eq!(
            launch(cuda, function(cuda, module, c"too_new"), CUstream::NULL),
            CUDA_ERROR_NOT_SUPPORTED
        );
        launch(cuda, function(cuda, module, c"plain"), CUstream::NULL).succeed();
        cu!(cuda.cuCtxSynchronize()).succeed();
    });
}

#[test]
fn machine_code_is_refused_with_advice() {
    prints_once(&["code=compute_80"], &[], |cuda| {
        Gpu::open(cuda);
        let mut cubin = [0_u8; 64];
        cubin[..6].copy_from_slice(b"\x7fELF\x02\x01");
        cubin[18] = 190;
        assert_eq!(load(cuda, cubin.as_ptr().cast()), Err(CUDA_ERROR_NO_BINARY_FOR_GPU));
    });
}

#[test]
fn marked_text_wrapped_fatbins_and_old_link_output_load() {
    #[repr(C)]
    struct Wrapper(u32, u32, *const u8, usize);

    prints_once(&[], &[], |cuda| {
        Gpu::open(cuda);
        let marked =
            [b"\xef\xbb\xbf// \xff\xfe\n", ptx(".entry nothing() { ret; }").as_bytes_with_nul()].concat();
        let wrapper =
            Wrapper(0x4662_43b1, 1, include_bytes!("../../src/cases/api/images/zstd.fatbin").as_ptr(), 0);
        let linked = include_bytes!("../../../cuda-api/driver/tests/linked-v1.elf");
        let images = [marked.as_ptr().cast(), (&raw const wrapper).cast(), linked.as_ptr().cast()];
        for (image, name) in images.into_iter().zip([c"nothing", c"empty", c"nothing"]) {
            launch(cuda, function(cuda, load(cuda, image).unwrap(), name), CUstream::NULL).succeed();
        }
    });
}

#[test]
fn graphs_refuse_conditions_and_launches_from_kernels() {
    prints_once(&["conditional graph nodes", "launching graphs from kernels"], &[], |cuda| {
        Gpu::open(cuda);
        let (mut graph, mut node, mut exec) = Default::default();
        cu!(cuda.cuGraphCreate(&mut graph, 0)).succeed();
        let mut condition =
            CUgraphNodeParams { r#type: CU_GRAPH_NODE_TYPE_CONDITIONAL, ..Default::default() };
        let added = cu!(cuda.cuGraphAddNode(&mut node, graph, null(), 0, &mut condition));
        let flags = CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH;
        assert_eq!(
            [added, cu!(cuda.cuGraphInstantiateWithFlags(&mut exec, graph, flags))],
            [CUDA_ERROR_NOT_SUPPORTED; 2]
        );
    });
}

#[test]
fn a_graph_reuses_memory_only_after_freeing_it() {
    prints_once(&[], &[], |cuda| {
        Gpu::open(cuda);
        let (stream, mut graph) = (CU_STREAM_PER_THREAD, CUgraph::NULL);
        let allocate = |bytes| {
            let mut pointer = 0;
            cu!(cuda.cuMemAllocAsync(&mut pointer, bytes, stream)).succeed();
            pointer
        };
        cu!(cuda.cuStreamBeginCapture(stream)).succeed();
        let [first, second] = [4096; 2].map(allocate);
        cu!(cuda.cuMemFreeAsync(first, stream)).succeed();
        let [larger, smaller, later] = [8192, 1024, 1024].map(allocate);
        cu!(cuda.cuMemFreeAsync(second, stream)).succeed();
        cu!(cuda.cuStreamUpdateCaptureDependencies(
            stream,
            null_mut(),
            0,
            CU_STREAM_SET_CAPTURE_DEPENDENCIES
        ))
        .succeed();
        let unordered = allocate(4096);
        cu!(cuda.cuStreamEndCapture(stream, &mut graph)).succeed();
        assert_eq!(smaller, first);
        assert_eq!(BTreeSet::from([first, second, larger, later, unordered]).len(), 5);
    });
}

#[test]
fn a_refused_function_says_its_name_once() {
    prints_once(&["cuGLInit is not supported"], &[], |cuda| {
        assert_eq!([cu!(cuda.cuGLInit()), cu!(cuda.cuGLInit())], [CUDA_ERROR_NOT_SUPPORTED; 2]);
    });
}

#[test]
fn of_those_who_want_export_tables_only_the_runtime_is_answered_aloud() {
    prints_once(&["vkcuda: error", "NVIDIA's runtime library", "-cudart shared"], &[], |cuda| {
        let runtime = 0x6bd5_fb6c_5bf4_e74a_8987_d939_12fd_9df9_u128;
        for id in [1, runtime, runtime, 2] {
            let (id, mut table) = (CUuuid { bytes: id.to_be_bytes().map(|byte| byte as c_char) }, null());
            assert_eq!(cu!(cuda.cuGetExportTable(&mut table, &id)), CUDA_ERROR_NOT_SUPPORTED);
        }
    });
}

#[test]
fn calls_can_be_traced() {
    prints_once(
        &["cuMemFree_v2(dptr: 0x1234) = CUDA_ERROR_NOT_INITIALIZED"],
        &[("VKCUDA_LOG", "trace")],
        |cuda| {
            assert_eq!(cu!(cuda.cuMemFree_v2(0x1234)), CUDA_ERROR_NOT_INITIALIZED);
        },
    );
}

#[test]
fn stale_made_up_and_wrong_kind_handles_are_refused() {
    prints_once(&[], &[], |cuda| {
        let gpu = Gpu::open(cuda);
        let (mut context, mut stream, mut event) = Default::default();
        cu!(cuda.cuCtxCreate_v2(&mut context, 0, 0)).succeed();
        cu!(cuda.cuStreamCreate(&mut stream, 0)).succeed();
        cu!(cuda.cuEventCreate(&mut event, 0)).succeed();
        let source = ptx(".entry nothing() { ret; }");
        let [unloaded, module] = [(); 2].map(|()| load(cuda, source.as_ptr().cast()).unwrap());
        let [stale, live] = [unloaded, module].map(|module| function(cuda, module, c"nothing"));
        cu!(cuda.cuModuleUnload(unloaded)).succeed();
        let mut results = vec![
            launch(cuda, stale, stream),
            launch(cuda, live, CUstream(event.0)),
            launch(cuda, CUfunction(0xdead_beef), stream),
            cu!(cuda.cuModuleUnload(unloaded)),
            cu!(cuda.cuEventDestroy_v2(CUevent(stream.0))),
        ];
        launch(cuda, live, stream).succeed();

        cu!(cuda.cuCtxDestroy_v2(context)).succeed();
        cu!(cuda.cuCtxSetCurrent(gpu.context)).succeed();
        results.extend([
            launch(cuda, live, CUstream::NULL),
            cu!(cuda.cuStreamQuery(stream)),
            cu!(cuda.cuEventQuery(event)),
        ]);
        assert_eq!(results, [CUDA_ERROR_INVALID_HANDLE; 8]);
        let results = [cu!(cuda.cuCtxDestroy_v2(context)), cu!(cuda.cuCtxSetCurrent(context))];
        assert_eq!(results, [CUDA_ERROR_INVALID_CONTEXT; 2]);
    });
}

#[test]
fn bindings_that_leave_out_the_context_of_a_v2_function_get_the_current_one() {
    prints_once(&[], &[], |cuda| {
        let (mut destroyed, mut stream) = Default::default();
        Gpu::open(cuda);
        cu!(cuda.cuCtxCreate_v2(&mut destroyed, 0, 0)).succeed();
        cu!(cuda.cuCtxDestroy_v2(destroyed)).succeed();
        cu!(cuda.cuStreamCreate(&mut stream, 0)).succeed();
        for left_in_the_register in [1, 0x7fff_1234_5678, stream.0].map(CUcontext) {
            cu!(cuda.cuCtxGetDevice_v2(&mut 0, left_in_the_register)).succeed();
            cu!(cuda.cuCtxSynchronize_v2(left_in_the_register)).succeed();
        }
        assert_eq!(cu!(cuda.cuCtxSynchronize_v2(destroyed)), CUDA_ERROR_INVALID_CONTEXT);
    });
}

#[test]
fn a_trap_sticks_until_the_context_is_reset() {
    prints_once(&[], &[], |cuda| {
        Gpu::open(cuda);
        let module = load(cuda, ptx(".entry stop() { trap; }").as_ptr().cast()).unwrap();
        launch(cuda, function(cuda, module, c"stop"), CUstream::NULL).succeed();
        let results =
            [cu!(cuda.cuCtxSynchronize()), cu!(cuda.cuMemAlloc_v2(&mut 0, 4)), cu!(cuda.cuCtxSynchronize())];
        assert_eq!(results, [CUDA_ERROR_LAUNCH_FAILED; 3]);
        cu!(cuda.cuDevicePrimaryCtxReset_v2(0)).succeed();
        Gpu::open(cuda);
        cu!(cuda.cuMemAlloc_v2(&mut 0, 4)).succeed();
    });
}

#[test]
fn the_library_exports_the_api_and_needs_only_libc() {
    let symbols = succeed(
        Command::new("nm").args(["--dynamic", "--defined-only", "--format=just-symbols"]).arg(libcuda()),
    );
    let table: BTreeSet<_> = table::ENTRY_POINTS.iter().map(|entry| entry.symbol).collect();
    let exported = symbols.lines().filter(|symbol| !symbol.starts_with("nvJitLink"));
    let header = include_str!("../../../cuda-api/include/vkcuda.h");
    let declared = header.split([' ', '*']).filter_map(|word| Some(word.split_once('(')?.0));
    let own: BTreeSet<_> = declared.filter(|name| name.starts_with("vkcuda")).collect();
    assert_eq!(exported.collect::<BTreeSet<_>>(), &table | &own);

    let dynamic = succeed(Command::new("readelf").arg("--dynamic").arg(libcuda()));
    let named = |tag| {
        dynamic
            .lines()
            .filter(move |line| line.contains(tag))
            .filter_map(|line| line.split(['[', ']']).nth(1))
    };
    assert_eq!(named("(SONAME)").collect::<Vec<_>>(), ["libcuda.so.1"]);
    let companions = ["libc.", "libm.", "libdl.", "libpthread.", "libgcc_s.", "ld-linux"];
    assert!(
        named("(NEEDED)").all(|name| companions.iter().any(|start| name.starts_with(start))),
        "{dynamic}"
    );
}
