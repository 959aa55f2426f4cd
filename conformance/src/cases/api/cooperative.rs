//! Cooperative launches whose blocks wait for each other, through the workspace that `grid.sync()` uses.

use std::ffi::CString;
use std::ptr::null_mut;

use cuda_types::*;

use super::support::*;
use crate::{Case, Trial, cases};

pub fn cases() -> Vec<Case> {
    cases![whole_device, on_two_streams, in_a_graph, too_large, workspace]
}

const WORDS: usize = 5000;
const ROUNDS: u32 = 6;
const KERNEL: &str = include_str!("images/cooperative.ptx");

/// A kernel `rounds(words, count, rounds)`, and the grid that a program would work out for it.
pub struct Grid {
    api: Api,
    scope: Scope,
    function: CUfunction,
    blocks: u32,
    threads: u32,
}

impl Grid {
    pub fn new(t: &Trial, source: &str, threads: u32) -> Self {
        let (scope, source) = (Scope::primary(t), CString::new(source).expect("PTX has no NUL"));
        let module = must!(t, cuModuleLoadData(_, source.as_ptr().cast()));
        let function = must!(t, cuModuleGetFunction(_, module, c"rounds".as_ptr()));
        let each = must!(t, cuOccupancyMaxActiveBlocksPerMultiprocessor(_, function, threads as i32, 0));
        let blocks = (each * t.gpu().attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)) as u32;
        Self { api: Api::of(t), scope, function, blocks, threads }
    }

    /// Two halves, which take turns as the source.
    fn words(&self) -> CUdeviceptr {
        self.scope.upload(&pattern(8 * WORDS))
    }

    fn launch(&self, blocks: u32, words: CUdeviceptr, stream: CUstream) -> CUresult {
        let (count, rounds) = (WORDS as u32, ROUNDS);
        let (mut list, threads) = (parameters![words, count, rounds], self.threads);
        call!(
            self.api,
            cuLaunchCooperativeKernel(
                self.function,
                blocks,
                1,
                1,
                threads,
                1,
                1,
                0,
                stream,
                list.as_mut_ptr()
            )
        )
    }

    fn see(&self, t: &mut Trial, words: CUdeviceptr) {
        t.digest(format!("blocks of {}", self.threads), &self.scope.download::<u32>(words, 2 * WORDS));
    }

    pub fn run(&self, t: &mut Trial) {
        let words = self.words();
        self.launch(self.blocks, words, NO_STREAM).checked("cuLaunchCooperativeKernel");
        self.see(t, words);
    }
}

fn whole_device(t: &mut Trial) {
    for threads in [96, 1024] {
        Grid::new(t, KERNEL, threads).run(t);
    }
    see!(t, "cooperative", cuDeviceGetAttribute(_, CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH, 0));
}

fn on_two_streams(t: &mut Trial) {
    let grid = Grid::new(t, KERNEL, 96);
    let pairs = [(); 2].map(|()| (grid.words(), grid.scope.stream(CU_STREAM_NON_BLOCKING)));
    for &(words, stream) in pairs.iter().cycle().take(8) {
        grid.launch(grid.blocks, words, stream).checked("cuLaunchCooperativeKernel");
    }
    pairs.iter().for_each(|&(words, _)| grid.see(t, words));
}

fn in_a_graph(t: &mut Trial) {
    let grid = Grid::new(t, KERNEL, 96);
    let (words, stream) = (grid.words(), grid.scope.stream(CU_STREAM_NON_BLOCKING));
    must!(t, cuStreamBeginCapture_v2(stream, CU_STREAM_CAPTURE_MODE_RELAXED));
    t.observe("captured", [(); 2].map(|()| grid.launch(grid.blocks, words, stream)));
    let exec = must!(t, cuGraphInstantiateWithFlags(_, must!(t, cuStreamEndCapture(stream, _)), 0));
    for _ in 0..3 {
        must!(t, cuGraphLaunch(exec, stream));
        grid.see(t, words);
    }
}

fn too_large(t: &mut Trial) {
    let grid = Grid::new(t, KERNEL, 96);
    t.observe("one block more", grid.launch(grid.blocks + 1, grid.words(), NO_STREAM));
}

/// `grid_group::is_valid` asks whether there is one. NVIDIA's driver leaves it to the function's later
/// launches, where CUDA defines nothing, so the plain launch comes first.
fn workspace(t: &mut Trial) {
    let scope = Scope::primary(t);
    let source = ptx(".entry ask(.param .u64 out) {
        .reg .b32 high, low;  .reg .u64 p;
        mov.u32 high, %envreg1;  mov.u32 low, %envreg2;  or.b32 low, low, high;  min.u32 low, low, 1;
        ld.param.u64 p, [out];  st.u32 [p], low;
    }");
    let module = must!(t, cuModuleLoadData(_, source.as_ptr().cast()));
    let (ask, out) = (must!(t, cuModuleGetFunction(_, module, c"ask".as_ptr())), scope.upload(&[9_u32]));
    let mut list = parameters![out];
    must!(t, cuLaunchKernel(ask, 1, 1, 1, 1, 1, 1, 0, NO_STREAM, list.as_mut_ptr(), null_mut()));
    t.observe("plain", scope.download::<u32>(out, 1));
    must!(t, cuLaunchCooperativeKernel(ask, 1, 1, 1, 1, 1, 1, 0, NO_STREAM, list.as_mut_ptr()));
    t.observe("cooperative", scope.download::<u32>(out, 1));
}
