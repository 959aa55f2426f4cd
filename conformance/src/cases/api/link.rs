//! Linking several inputs, and the image that it gives.

use std::ffi::CStr;
use std::ptr::{null, null_mut};

use cuda_types::*;

use super::support::*;
use crate::{Case, Trial, cases};

pub fn cases() -> Vec<Case> {
    cases![
        several_inputs,
        image_outlives_the_link,
        files_and_fatbins,
        relinking,
        unresolved,
        other_signatures,
        bad_inputs
    ]
}

const CALLER: &str = ".extern .func (.param .u32 result) twice(.param .u32 value);
    .extern .global .u32 counter;
    .visible .entry count() {
        .reg .b32 %r<2>;
        .param .u32 argument;
        .param .u32 answer;
        ld.global.u32 %r0, [counter];
        st.param.u32 [argument], %r0;
        call (answer), twice, (argument);
        ld.param.u32 %r1, [answer];
        st.global.u32 [counter], %r1;
        ret;
    }";

const CALLEE: &str = ".visible .global .u32 counter = 21;
    .visible .func (.param .u32 result) twice(.param .u32 value) {
        .reg .b32 %r<2>;
        ld.param.u32 %r0, [value];
        add.u32 %r1, %r0, %r0;
        st.param.u32 [result], %r1;
        ret;
    }";

fn add(t: &Trial, link: CUlinkState, kind: CUjitInputType, input: &[u8]) -> CUresult {
    let mut copy = aligned(input);
    let (data, name) = (copy.as_mut_ptr().cast(), c"input".as_ptr());
    call!(t, cuLinkAddData_v2(link, kind, data, input.len(), name, 0, null_mut(), null_mut()))
}

fn link_of(t: &Trial, bodies: &[&str]) -> CUlinkState {
    let link = must!(t, cuLinkCreate_v2(0, null_mut(), null_mut(), _));
    for body in bodies {
        add(t, link, CU_JIT_INPUT_PTX, ptx(body).as_bytes_with_nul()).checked("cuLinkAddData");
    }
    link
}

/// Completes and destroys the link.
fn image_of(t: &Trial, link: CUlinkState) -> Result<Vec<u8>, CUresult> {
    let mut size = 0;
    let image = call!(t, cuLinkComplete(link, _, &mut size)).map(|image| peek(image as u64, size));
    must!(t, cuLinkDestroy(link));
    image
}

fn run(t: &Trial, scope: &Scope, image: &[u8]) -> u32 {
    super::module::count(t, scope, must!(t, cuModuleLoadData(_, aligned(image).as_ptr().cast())))
}

fn several_inputs(t: &mut Trial) {
    let scope = Scope::new(t);
    for (label, bodies) in [("caller first", [CALLER, CALLEE]), ("callee first", [CALLEE, CALLER])] {
        t.observe(label, image_of(t, link_of(t, &bodies)).map(|image| run(t, &scope, &image)));
    }
    let link = must!(t, cuLinkCreate(0, null_mut(), null_mut(), _));
    let (source, length) = (KERNELS.as_ptr().cast_mut().cast(), KERNELS.len());
    see!(
        t,
        "no name",
        cuLinkAddData(link, CU_JIT_INPUT_PTX, source, length, null(), 0, null_mut(), null_mut())
    );
    status!(t, "no size wanted", cuLinkComplete(link, _, null_mut()));
    see!(t, "plain", cuLinkDestroy(link));

    let link = link_of(t, &[]);
    t.observe("NUL not counted", add(t, link, CU_JIT_INPUT_PTX, KERNELS.trim_end_matches('\0').as_bytes()));
    t.observe("its count", image_of(t, link).map(|image| run(t, &scope, &image)));
}

fn image_outlives_the_link(t: &mut Trial) {
    let first = Scope::new(t);
    let image = image_of(t, link_of(t, &[CALLER, CALLEE])).unwrap();
    drop(first);
    t.observe("starts with", &image[..6]);
    let scope = Scope::new(t);
    t.observe("with rubbish after it", run(t, &scope, &[&image[..], &pattern(999)].concat()));
    let file = TemporaryFile::new("linked.cubin", &image);
    see!(
        t,
        "from a file",
        cuModuleLoad(_, file.path().as_ptr()).map(|module| super::module::count(t, &scope, module))
    );
}

fn files_and_fatbins(t: &mut Trial) {
    let scope = Scope::new(t);
    let caller = TemporaryFile::new("caller.ptx", ptx(CALLER).as_bytes());
    let callee = TemporaryFile::new("callee.ptx", ptx(CALLEE).as_bytes());
    let (link, kind) = (link_of(t, &[]), CU_JIT_INPUT_PTX);
    see!(t, "plain", cuLinkAddFile_v2(link, kind, caller.path().as_ptr(), 0, null_mut(), null_mut()));
    see!(t, "plain", cuLinkAddFile(link, kind, callee.path().as_ptr(), 0, null_mut(), null_mut()));
    see!(t, "no such file", cuLinkAddFile_v2(link, kind, c"no/such.ptx".as_ptr(), 0, null_mut(), null_mut()));
    t.observe("from files", image_of(t, link).map(|image| run(t, &scope, &image)));

    let link = link_of(t, &[]);
    t.observe("a fatbin", add(t, link, CU_JIT_INPUT_FATBINARY, include_bytes!("images/zstd.fatbin")));
    t.observe("from a fatbin", image_of(t, link).map(|image| run(t, &scope, &image)));
}

fn relinking(t: &mut Trial) {
    let _scope = Scope::new(t);
    let link = link_of(t, &[CALLEE]);
    status!(t, "first", cuLinkComplete(link, _, &mut 0));
    t.observe("input after completion", add(t, link, CU_JIT_INPUT_PTX, ptx(CALLER).as_bytes_with_nul()));
}

fn unresolved(t: &mut Trial) {
    let _scope = Scope::new(t);
    let mut log = [0_u8; 1024];
    let mut options = [CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES];
    let mut values = [log.as_mut_ptr().cast(), log.len() as *mut c_void];
    let link = must!(t, cuLinkCreate_v2(2, options.as_mut_ptr(), values.as_mut_ptr(), _));
    let caller = CALLER.replace(".extern .global", ".global");
    t.observe("added", add(t, link, CU_JIT_INPUT_PTX, ptx(&caller).as_bytes_with_nul()));
    t.observe("completed", image_of(t, link).err());
    let message = CStr::from_bytes_until_nul(&log).unwrap().to_string_lossy();
    t.observe("the log names it", message.contains("twice"));

    let link = link_of(t, &[CALLEE]);
    let added = add(t, link, CU_JIT_INPUT_PTX, ptx(CALLEE).as_bytes_with_nul());
    t.observe("defined twice fails", added != CUDA_SUCCESS || image_of(t, link).is_err());
}

/// Whether the link succeeds when the definition is not as the caller declared it. `docs/api.md` says where we allow more.
fn other_signatures(t: &mut Trial) {
    let _scope = Scope::new(t);
    for signature in [
        "(.param .b32 result) twice(.param .b32 value)",
        "(.param .u64 result) twice(.param .u32 value)",
        "(.param .u32 result) twice()",
        "(.param .u32 result) twice(.param .u64 value)",
        "(.param .u32 result) twice(.param .u32 value, .param .u32 more)",
    ] {
        let callee = format!(".visible .global .u32 counter;\n.visible .func {signature} {{ ret; }}");
        let link = link_of(t, &[CALLER]);
        let added = add(t, link, CU_JIT_INPUT_PTX, ptx(&callee).as_bytes_with_nul());
        t.observe(signature, (added == CUDA_SUCCESS) & image_of(t, link).is_ok());
    }
}

fn bad_inputs(t: &mut Trial) {
    let _scope = Scope::new(t);
    let rows: [(&str, CUjitInputType, &[u8]); 6] = [
        ("bad PTX", CU_JIT_INPUT_PTX, b".version 7.0\n.target sm_75\n.entry {\0"),
        ("no bytes", CU_JIT_INPUT_PTX, b""),
        ("text as a cubin", CU_JIT_INPUT_CUBIN, KERNELS.as_bytes()),
        ("text as a fatbin", CU_JIT_INPUT_FATBINARY, KERNELS.as_bytes()),
        ("text as a library", CU_JIT_INPUT_LIBRARY, KERNELS.as_bytes()),
        ("unknown kind", CUjitInputType(99), KERNELS.as_bytes()),
    ];
    for (label, kind, input) in rows {
        let link = link_of(t, &[]);
        t.observe(label, add(t, link, kind, input));
        must!(t, cuLinkDestroy(link));
    }
    t.observe("no input", image_of(t, link_of(t, &[])).err());
    t.observe("null link", add(t, CUlinkState::NULL, CU_JIT_INPUT_PTX, KERNELS.as_bytes()));
    see!(t, "null", cuLinkDestroy(CUlinkState::NULL));
    see!(t, "null", cuLinkCreate_v2(0, null_mut(), null_mut(), null_mut()));
}
