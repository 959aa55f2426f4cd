//! Symbols, data and parameters.

use ptx_to_spirv::{ErrorKind, Module};

use crate::{HEADER, kernel, translate, wave};

#[test]
fn files_as_people_save_them_translate_alike() {
    let plain = kernel("st.global.u32 [%rd0+-8], WARP_SZ;");
    let expected = translate(&plain, &wave(32)).spirv;
    for text in [
        plain.replace('\n', "\r\n"),
        plain.replace('\n', " // old Mac\r"),
        format!("\u{feff}{plain}\0"),
        plain.replace(' ', " /* é\n */\t"),
    ] {
        assert_eq!(translate(&text, &wave(32)).spirv, expected);
    }
    assert!(Module::parse(&[b"// \xff\xfe\n", plain.as_bytes()].concat()).is_ok());
}

#[test]
fn parameters_are_aligned_as_declared() {
    let parameters =
        ".param .u8 a, .param .u64 .ptr .global .align 1 b, .param .align 16 .b8 c[20], .param .u16 d";
    let module =
        Module::parse(format!("{HEADER}.entry k({parameters}) .maxntid 8, 4 {{ }}").as_bytes()).unwrap();
    let kernel = module.kernel("k").unwrap();
    let places: Vec<_> =
        kernel.parameters.iter().map(|parameter| (parameter.offset, parameter.size)).collect();
    assert_eq!(places, [(0, 1), (8, 8), (16, 20), (36, 2)]);
    assert_eq!((kernel.parameter_bytes, kernel.max_block), (38, Some([8, 4, 1])));
}

#[test]
fn initialisers_fill_rows_and_hold_addresses() {
    let source = format!(
        "{HEADER}.global .u64 pointer = generic(rows) + 2;
         .const .u16 rows[][2] = {{{{1}}, {{2, 3}}}};
         .global .u8 second_byte = 0xFF00(pointer);"
    );
    let module = Module::parse(source.as_bytes()).unwrap();
    let data = module.data();
    let places: Vec<_> =
        data.variables.iter().map(|variable| (&variable.name[..], variable.offset, variable.size)).collect();
    assert_eq!(places, [("rows", 0, 8), ("pointer", 8, 8), ("second_byte", 16, 1)]);
    assert_eq!(data.initial_bytes, [(0, vec![1, 0]), (4, vec![2, 0, 3, 0])]);
    let relocations: Vec<_> =
        data.relocations.iter().map(|at| (at.offset, at.target, at.bytes.clone())).collect();
    assert_eq!(relocations, [(8, 2, 0..8), (16, 8, 1..2)]);
}

#[test]
fn only_another_modules_function_may_lack_its_declared_result() {
    let call = ".visible .entry k() { .param .b64 unused; call (unused), f; }";
    let caller = format!("{HEADER}.extern .func (.param .b64 result) f(); {call}");
    let callee = format!("{HEADER}.visible .func f() {{ ret; }}");
    let linked = Module::link(&[caller.as_bytes(), callee.as_bytes()]).unwrap();
    assert!(linked.translate("k", &wave(32), &Default::default()).is_ok());
    assert_eq!(Module::parse((callee + call).as_bytes()).err().unwrap().kind(), ErrorKind::Invalid);
}

#[test]
fn linking_resolves_externs_and_prefers_strong_definitions() {
    let caller = format!("{HEADER}.extern .func f(); .visible .entry k() {{ call f; }}");
    let defining = |linkage: &str, bytes: u32| {
        format!("{HEADER}{linkage} .func f() {{ .shared .b8 tile[{bytes}]; st.shared.u8 [tile], 0; }}")
    };
    let link = |sources: &[&String]| {
        Module::link(&sources.iter().map(|source| source.as_bytes()).collect::<Vec<_>>())
    };
    let (weak, strong, private) = (defining(".weak", 4), defining(".visible", 8), defining("", 16));
    assert_eq!(link(&[&weak, &caller, &strong, &private]).unwrap().kernels()[0].static_shared_bytes, 8);
    assert_eq!(link(&[&caller, &strong, &strong]).err().unwrap().kind(), ErrorKind::Link);
    let missing = link(&[&private, &caller]).err().unwrap();
    assert_eq!(
        (missing.kind(), missing.location().map(|at| (at.source, at.line))),
        (ErrorKind::Link, Some((1, 4)))
    );
}
