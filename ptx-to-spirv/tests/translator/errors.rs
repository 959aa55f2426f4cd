//! Bad input gets its line and its cause.

use ptx_to_spirv::{ErrorKind, Module, Options, Target};

use crate::{HEADER, kernel};

#[test]
fn invalid_ptx_fails_the_module_with_line_and_cause() {
    for (body, cause) in [
        ("frobnicate.u32 %r1;", "`frobnicate` is no PTX instruction"),
        ("add.u32 %r1, %r2, %r99;", "`%r99` is not declared"),
        ("add.u32 %r1, %r2;", "too few operands"),
        ("mov.u32 %r1, %r2, %r3;", "too many operands"),
        ("mov.u32 %r1, %rd2;", "a .b64 register where it needs .u32"),
        ("ld.globl.u32 %r1, [%rd0];", "unknown modifier .globl"),
        ("mov %r1, 1;", "needs a type"),
        ("bra nowhere;", "no label `nowhere`"),
        ("{ inner: } bra inner;", "no label `inner`"),
        ("mov.u32 %r1, 1", "expected `;`"),
        ("mov.u32 %r1, 1 / 0;", "no value"),
        ("mov.u32 %r1, 99999999999999999999;", "fits 64 bits"),
        ("mov.u32 %r1, `;", "expected a number"),
        ("st.param.u32 [n], 1;", "read-only"),
        ("again: again:", "defined twice"),
    ] {
        let error =
            Module::parse(kernel(body).as_bytes()).err().unwrap_or_else(|| panic!("`{body}` was accepted"));
        assert_eq!(
            (error.kind(), error.location().map(|at| at.line)),
            (ErrorKind::Invalid, Some(5)),
            "{error}"
        );
        assert!(error.to_string().contains(cause) && error.to_string().contains(body), "{error}");
    }
}

#[test]
fn an_unsupported_instruction_fails_only_the_kernels_that_reach_it() {
    let source = format!(
        "{HEADER}.func f() {{\nwgmma.fence.sync.aligned;\n}}\n.entry bad() {{ call f; }}\n.entry good() {{ ret; }}"
    );
    let module = Module::parse(source.as_bytes()).unwrap();
    let translate = |name| module.translate(name, &Target::default(), &Options::default());
    let error = translate("bad").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    assert!(
        error.to_string().starts_with("kernel `bad`: line 5: `wgmma.fence.sync.aligned` is not supported"),
        "{error}"
    );
    assert!(translate("good").is_ok());
    assert_eq!(translate("absent").unwrap_err().kind(), ErrorKind::NotFound);
}

#[test]
fn a_quoted_line_has_no_control_characters() {
    let error = Module::parse(kernel("bogus; // \u{1b}[2J").as_bytes()).err().unwrap();
    assert_eq!(error.location().unwrap().text, "bogus; // \\u{1b}[2J");
}

#[test]
fn deep_expressions_huge_variables_and_countless_registers_are_refused() {
    let deep = format!("mov.u32 %r1, {}1{};", "(".repeat(5000), ")".repeat(5000));
    for body in [
        &deep,
        ".reg .b32 %many<4000000000>;",
        ".local .b8 huge[600000];",
        ".local .b8 vast[4294967296][4294967296];",
    ] {
        assert_eq!(Module::parse(kernel(body).as_bytes()).err().unwrap().kind(), ErrorKind::Limit);
    }
}
