//! Every function, called with nothing that it can use.

use std::any::type_name;
use std::mem::MaybeUninit;

use conformance::{Gpu, Succeed};
use cuda_types::*;

use super::prints_once;

const HANDLES: &str = "CUarray CUmipmappedArray CUcontext CUevent CUexternalMemory CUexternalSemaphore CUfunction \
    CUgraph CUgraphExec CUgraphNode CUkernel CUlibrary CUlinkState CUmemoryPool CUmodule CUstream CUsurfref \
    CUtexref CUuserObject";

/// What to pass for each handle and each pointer. Everything else is zero.
struct Arguments {
    handle: usize,
    memory: Option<Vec<u64>>,
}

fn is_handle<T>() -> bool {
    let name = type_name::<T>();
    !name.starts_with('*')
        && HANDLES.split_whitespace().any(|handle| name.rsplit("::").next() == Some(handle))
}

impl Arguments {
    fn make<T>(&mut self) -> T {
        let word = match &mut self.memory {
            Some(memory) if type_name::<T>().starts_with('*') => Some(memory.as_mut_ptr() as usize),
            _ => is_handle::<T>().then_some(self.handle),
        };
        let mut value = MaybeUninit::<T>::zeroed();
        // SAFETY: zero is a value of every type in the API, and any word one of a pointer or a handle.
        unsafe {
            word.inspect(|&word| value.as_mut_ptr().cast::<usize>().write(word));
            value.assume_init()
        }
    }
}

struct EntryPoint {
    symbol: &'static str,
    takes_handle: fn() -> bool,
    call: fn(&Driver, &mut Arguments) -> CUresult,
}

macro_rules! entry_point {
    ($symbol:ident ($($name:ident: $type:ty),* $(,)?)) => {
        EntryPoint {
            symbol: stringify!($symbol),
            takes_handle: || false $(|| is_handle::<$type>())*,
            call: |cuda, _arguments| {
                $(let $name = _arguments.make();)*
                cu!(cuda.$symbol($($name),*))
            },
        }
    };
}

macro_rules! list {
    ($($noun:ident { $(
        $(#[doc = $note:literal])* $state:ident $symbol:ident $arguments:tt since $since:literal
        $(, $twin:ident since $twin_since:literal)?;
    )* })*) => {
        const ENTRY_POINTS: &[EntryPoint] = &[$($(entry_point!($symbol $arguments),)*)*];
    };
}

entry_points!(list);

/// Calls every function in a context of its own, and gives those that took a handle and succeeded.
fn accepted(cuda: &Driver, handle: usize, with_memory: bool) -> Vec<&'static str> {
    let succeeds = |entry: &&EntryPoint| {
        let mut context = CUcontext::NULL;
        cu!(cuda.cuCtxCreate_v2(&mut context, 0, 0)).succeed();
        println!("{}", entry.symbol);
        let result =
            (entry.call)(cuda, &mut Arguments { handle, memory: with_memory.then(|| vec![0; 1024]) });
        assert_ne!(result, CUDA_ERROR_UNKNOWN);
        // The call may have begun a capture.
        _ = cu!(cuda.cuStreamEndCapture(CUstream::NULL, &mut CUgraph::default()));
        cu!(cuda.cuCtxDestroy_v2(context)).succeed();
        result == CUDA_SUCCESS && (entry.takes_handle)()
    };
    ENTRY_POINTS.iter().filter(succeeds).map(|entry| entry.symbol).collect()
}

#[test]
fn null_arguments_crash_nothing() {
    prints_once(&[], &[], |cuda| {
        Gpu::open(cuda);
        for with_memory in [false, true] {
            assert!(accepted(cuda, 0, with_memory).contains(&"cuStreamSynchronize"));
        }
    });
}

#[test]
fn no_function_takes_a_made_up_destroyed_or_wrong_kind_handle() {
    prints_once(&[], &[], |cuda| {
        Gpu::open(cuda);
        let (mut destroyed, mut graph, mut event) = Default::default();
        cu!(cuda.cuStreamCreate(&mut destroyed, 0)).succeed();
        cu!(cuda.cuStreamDestroy_v2(destroyed)).succeed();
        cu!(cuda.cuGraphCreate(&mut graph, 0)).succeed();
        cu!(cuda.cuEventCreate(&mut event, 0)).succeed();
        // Old bindings leave the context of these out, so what is no context's handle is ignored.
        let lenient = ["cuCtxGetDevice_v2", "cuCtxSynchronize_v2"];
        for (handle, own_kind) in
            [(0xdead_bee0, &[][..]), (destroyed.0, &[]), (event.0, &["cuEvent"]), (graph.0, &["cuGraph"])]
        {
            let mut accepted = accepted(cuda, handle, true);
            accepted.retain(|symbol| !own_kind.iter().chain(&lenient).any(|start| symbol.starts_with(start)));
            assert_eq!(accepted, [""; 0], "with the handle {handle:#x}");
        }
    });
}
