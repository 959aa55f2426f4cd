//! A little of everything that a program does, for the tests that disturb it or repeat it.

use std::ptr::null_mut;

use cuda_types::*;

use super::ptx;

pub type Result<T = ()> = std::result::Result<T, CUresult>;

/// Calls the driver, and returns from the caller if that fails.
macro_rules! attempt {
    ($($call:tt)*) => { cu!($($call)*).into_result()? };
}

/// Gives what a call writes through its first argument.
macro_rules! made_by {
    ($cuda:ident.$function:ident($($argument:expr),*)) => {{
        let mut made = Default::default();
        attempt!($cuda.$function(&mut made, $($argument),*));
        made
    }};
}

/// Makes a call when the scope ends, and repeats it while memory is short.
macro_rules! finally {
    ($($call:tt)*) => { let _guard = Finally(|| while cu!($($call)*) == CUDA_ERROR_OUT_OF_MEMORY {}); };
}

struct Finally<F: FnMut()>(F);

impl<F: FnMut()> Drop for Finally<F> {
    fn drop(&mut self) {
        self.0();
    }
}

const SOURCE: &str = ".global .u32 step = 1;
    .entry count(.param .u64 word) {
        .reg .u64 %p; .reg .u32 %v;
        ld.param.u64 %p, [word]; ld.global.u32 %v, [step]; red.global.add.u32 [%p], %v;
    }";

/// Runs `body` with a new context current.
pub fn in_new_context(cuda: &Driver, body: impl FnOnce() -> Result) -> Result {
    let context = made_by!(cuda.cuCtxCreate_v2(0, 0));
    finally!(cuda.cuCtxDestroy_v2(context));
    body()
}

/// A module, and its kernel that adds one to a word.
pub fn load(cuda: &Driver) -> Result<(CUmodule, CUfunction)> {
    let source = ptx(SOURCE);
    let module = made_by!(cuda.cuModuleLoadData(source.as_ptr().cast()));
    Ok((module, made_by!(cuda.cuModuleGetFunction(module, c"count".as_ptr()))))
}

pub fn count(cuda: &Driver, kernel: CUfunction, mut word: CUdeviceptr, stream: CUstream) -> Result {
    let mut arguments = [(&raw mut word).cast()];
    cu!(cuda.cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, stream, arguments.as_mut_ptr(), null_mut()))
        .into_result()
}

fn expect(cuda: &Driver, word: CUdeviceptr, expected: u32, stream: CUstream) -> Result {
    let mut found = 0u32;
    attempt!(cuda.cuMemcpyDtoHAsync_v2((&raw mut found).cast(), word, 4, stream));
    attempt!(cuda.cuStreamSynchronize(stream));
    assert_eq!(found, expected, "every call succeeded, but the result is wrong");
    Ok(())
}

/// Makes, uses and destroys a stream, two events, two allocations, a module and a graph. It launches the
/// module's own kernel, which must then be compiled, unless it is given one.
pub fn cycle(cuda: &Driver, kernel: Option<CUfunction>) -> Result {
    let stream = made_by!(cuda.cuStreamCreate(CU_STREAM_NON_BLOCKING));
    finally!(cuda.cuStreamDestroy_v2(stream));
    let (module, own_kernel) = load(cuda)?;
    finally!(cuda.cuModuleUnload(module));
    let kernel = kernel.unwrap_or(own_kernel);
    let word = made_by!(cuda.cuMemAlloc_v2(1000));
    finally!(cuda.cuMemFree_v2(word));
    let [start, end] = [made_by!(cuda.cuEventCreate(0)), made_by!(cuda.cuEventCreate(0))];
    finally!(cuda.cuEventDestroy_v2(start));
    finally!(cuda.cuEventDestroy_v2(end));

    attempt!(cuda.cuEventRecord(start, stream));
    attempt!(cuda.cuMemsetD32Async(word, 5, 1, stream));
    count(cuda, kernel, word, stream)?;
    let graph = capture(cuda, stream, || (0..3).try_for_each(|_| count(cuda, kernel, word, stream)))?;
    finally!(cuda.cuGraphDestroy(graph));
    let executable = made_by!(cuda.cuGraphInstantiateWithFlags(graph, 0));
    finally!(cuda.cuGraphExecDestroy(executable));
    for _ in 0..2 {
        attempt!(cuda.cuGraphLaunch(executable, stream));
    }
    attempt!(cuda.cuEventRecord(end, stream));

    let pooled = made_by!(cuda.cuMemAllocAsync(64, stream));
    finally!(cuda.cuMemFreeAsync(pooled, stream));
    attempt!(cuda.cuMemcpyDtoDAsync_v2(pooled, word, 4, stream));
    expect(cuda, pooled, 12, stream)?;
    cu!(cuda.cuEventElapsedTime(&mut 0.0, start, end)).into_result()
}

fn capture(cuda: &Driver, stream: CUstream, work: impl FnOnce() -> Result) -> Result<CUgraph> {
    attempt!(cuda.cuStreamBeginCapture_v2(stream, CU_STREAM_CAPTURE_MODE_RELAXED));
    let (worked, mut graph) = (work(), CUgraph::NULL);
    let ended = cu!(cuda.cuStreamEndCapture(stream, &mut graph)).into_result();
    worked.and(ended).map(|()| graph).inspect_err(|_| _ = cu!(cuda.cuGraphDestroy(graph)))
}

/// What [`cycle`] leaves out: pinned, registered and mapped memory, and a stream that a host function holds.
/// `pages` must outlive the context.
pub fn rarities(cuda: &Driver, pages: &mut [u8; 8192]) -> Result {
    unsafe extern "system" fn nothing(_: *mut c_void) {}
    const PAGE: usize = 2 << 20;

    let (stream, (_, kernel)) = (CUstream::NULL, load(cuda)?);
    let pinned: *mut c_void = made_by!(cuda.cuMemHostAlloc(3 << 20, 0));
    attempt!(cuda.cuMemHostRegister_v2(pages.as_mut_ptr().cast(), pages.len(), 0));
    let location = CUmemLocation { r#type: CU_MEM_LOCATION_TYPE_DEVICE, id: 0 };
    let kind = CUmemAllocationProp { r#type: CU_MEM_ALLOCATION_TYPE_PINNED, location, ..Default::default() };
    let memory = made_by!(cuda.cuMemCreate(PAGE, &kind, 0));
    finally!(cuda.cuMemRelease(memory));
    let mapped = made_by!(cuda.cuMemAddressReserve(PAGE, 0, 0, 0));
    finally!(cuda.cuMemAddressFree(mapped, PAGE));
    attempt!(cuda.cuMemMap(mapped, PAGE, 0, memory, 0));
    finally!(cuda.cuMemUnmap(mapped, PAGE));
    let access = CUmemAccessDesc { location, flags: CU_MEM_ACCESS_FLAGS_PROT_READWRITE };
    attempt!(cuda.cuMemSetAccess(mapped, PAGE, &access, 1));

    for word in [pinned as u64, (pages.as_ptr() as u64).next_multiple_of(4), mapped] {
        attempt!(cuda.cuMemsetD32Async(word, 5, 1, stream));
        attempt!(cuda.cuLaunchHostFunc(stream, Some(nothing), null_mut()));
        count(cuda, kernel, word, stream)?;
        expect(cuda, word, 6, stream)?;
    }
    Ok(())
}
