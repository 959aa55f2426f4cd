//! Reads the format of a `printf` now, where it is a literal that asks only for numbers. The kernel then
//! neither parses it nor composes its message twice.

use std::ffi::c_long;

use crate::error::Result;
use crate::ir::{Builder, Callee, Function, IntOp, Op, Space, System, Type, Value, rewrite};
use crate::{DataSegment, LaunchInput, library};

pub fn read_literal_formats(function: &mut Function, data: &DataSegment) -> Result<()> {
    // Finding a routine links the whole library, which most kernels never need.
    if !function.contains(|op| matches!(op, Op::Call(Callee::Library(_)))) {
        return Ok(());
    }
    let [general, special] = [library::find("vprintf")?.0, library::find("print_numbers")?.0];
    if !function.contains(|op| op == Op::Call(general)) {
        return Ok(());
    }
    rewrite(function, |b, _, inst| {
        let (true, &[format, arguments]) = (inst.op == Op::Call(general), &inst.args[..]) else {
            return None;
        };
        let text = literal(data, data_offset(b, format)?)?;
        let (count, wide) = numbers(&text)?;
        let args = [format, b.u32(text.len() as u32), arguments, b.u32(count), b.u32(wide)];
        Some(b.op(Op::Call(special), Type::Tuple, &args))
    });
    Ok(())
}

fn data_offset(b: &Builder, mut pointer: Value) -> Option<u64> {
    let mut offset = 0u64;
    loop {
        let inst = b.inst(pointer);
        (pointer, offset) = match (inst.op, &inst.args[..]) {
            (Op::System(System::Input(LaunchInput::ModuleData)), _) => return Some(offset),
            (Op::ToGeneric(Space::Global), &[address]) => (address, offset),
            (Op::Int(IntOp::Add), &[base, step]) => (base, offset.checked_add(b.as_constant(step)?)?),
            _ => return None,
        };
    }
}

/// The text that starts there, if it never changes. Compilers give their literals names that no program can declare.
fn literal(data: &DataSegment, offset: u64) -> Option<Vec<u8>> {
    let is_literal = |name: &str| name.trim_start_matches('_').starts_with('$');
    let variable = data.variables.iter().find(|it| it.offset == offset && is_literal(&it.name))?;
    let run = |(start, bytes): &(u64, Vec<u8>)| {
        let rest = bytes.get(offset.checked_sub(*start)? as usize..).filter(|rest| !rest.is_empty())?;
        Some(rest.iter().copied().take(variable.size as usize).take_while(|&byte| byte != 0).collect())
    };
    data.initial_bytes.iter().find_map(run)
}

/// How many numbers a format takes, and a mask of those with 64 bits. As `put_arguments` in `library/print.c`.
fn numbers(format: &[u8]) -> Option<(u32, u32)> {
    let (mut count, mut wide, mut bytes) = (0, 0, format.iter().copied());
    let mut take = |is_wide: bool| {
        wide |= u32::from(is_wide).checked_shl(count)?;
        count += 1;
        Some(())
    };
    while bytes.any(|byte| byte == b'%') {
        let mut longs = 0;
        for byte in bytes.by_ref() {
            let is_long = longs > 1 || (longs == 1 && c_long::BITS == 64);
            match byte {
                b'l' => longs += 1,
                b'j' | b't' | b'z' => longs += 2,
                b'*' | b'c' => take(false)?,
                b'd' | b'i' | b'o' | b'u' | b'x' | b'X' => take(is_long)?,
                b'a' | b'A' | b'e' | b'E' | b'f' | b'F' | b'g' | b'G' | b'p' => take(true)?,
                b's' => return None,
                _ => {}
            }
            if byte == b'%' || (byte >= b'A' && !b"hljtz".contains(&byte)) {
                break;
            }
        }
    }
    Some((count, wide))
}

#[cfg(test)]
mod tests {
    use super::numbers;

    #[test]
    fn formats_are_split_as_the_kernel_would() {
        assert_eq!(numbers(b"100%% d %5"), Some((0, 0)));
        assert_eq!(numbers(b"%hd %-*.*f %zu %c %lld%p %n"), Some((8, 0b1101_1000)));
        assert_eq!(numbers(b"%d %s"), None);
        assert_eq!(numbers(&b"%f".repeat(32)), Some((32, u32::MAX)));
        assert_eq!(numbers(&b"%f".repeat(33)), None);
    }
}
