//! Prints a kernel's `printf`. As on NVIDIA's driver, the host's C library does each conversion, and
//! the text goes through C's `stdout`, in order with the program's own.

use std::ffi::{CStr, CString, c_int};

use crate::process::{c_stdout, fprintf};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Argument<'a> {
    Number(u64),
    Text(&'a CStr),
}

/// A piece of the output. Each specification is ours, and takes the one value beside it.
#[derive(Debug, PartialEq)]
enum Piece<'a> {
    Literal(&'a [u8]),
    Character(CString, c_int),
    Integer(CString, i64),
    Float(CString, f64),
    Pointer(CString, usize),
    Text(CString, &'a CStr),
}

pub(super) fn print(format: &CStr, arguments: &[Argument]) {
    let out = c_stdout();
    for piece in pieces(format.to_bytes(), arguments) {
        // SAFETY: the stream is C's, the strings end in NUL, and each specification fits its value.
        unsafe {
            match piece {
                Piece::Literal(text) => libc::fwrite(text.as_ptr().cast(), 1, text.len(), out) as c_int,
                Piece::Character(how, value) => fprintf(out, how.as_ptr(), value),
                Piece::Integer(how, value) => fprintf(out, how.as_ptr(), value),
                Piece::Float(how, value) => fprintf(out, how.as_ptr(), value),
                Piece::Pointer(how, value) => fprintf(out, how.as_ptr(), value),
                Piece::Text(how, value) => fprintf(out, how.as_ptr(), value.as_ptr()),
            }
        };
    }
}

pub(super) fn flush() {
    // SAFETY: the stream is C's.
    unsafe { libc::fflush(c_stdout()) };
}

fn pieces<'a>(mut format: &'a [u8], mut arguments: &[Argument<'a>]) -> Vec<Piece<'a>> {
    let mut pieces = Vec::new();
    while let Some(start) = memchr::memchr(b'%', format) {
        // This must split the format as `put_arguments` in the translator's `library/print.c` does.
        let continues = |byte: &&u8| (**byte < b'A' && **byte != b'%') || b"hljtz".contains(byte);
        let end = start + 1 + format[start + 1..].iter().take_while(continues).count();
        let Some(&conversion) = format.get(end) else { break };
        let converted = convert(&format[start + 1..end], conversion, &mut arguments);
        pieces.extend([
            Piece::Literal(&format[..start]),
            converted.unwrap_or(Piece::Literal(&format[start..=end])),
        ]);
        format = &format[end + 1..];
    }
    pieces.push(Piece::Literal(format));
    pieces
}

/// `None` for what C doesn't define, which is then printed as it stands.
fn convert<'a>(mut options: &[u8], conversion: u8, arguments: &mut &[Argument<'a>]) -> Option<Piece<'a>> {
    let mut next = || arguments.split_off_first().copied();
    let stars: Vec<_> = options.iter().filter(|&&byte| byte == b'*').map(|_| next()).collect();
    let value = match conversion {
        b'%' => return Some(Piece::Literal(b"%")),
        _ if b"cdiouxXaAeEfFgGps".contains(&conversion) => next()?,
        _ => return None,
    };

    let mut stars = stars.into_iter();
    let mut amount = |options: &mut &[u8]| match take_while(options, b"0123456789*") {
        "*" if let Some(Some(Argument::Number(amount))) = stars.next() => Some((amount as i32).to_string()),
        digits => digits.bytes().all(|byte| byte.is_ascii_digit()).then(|| digits.to_owned()),
    };
    let (flags, width) = (take_while(&mut options, b"-+ #0"), amount(&mut options)?);
    let precision = match take_while(&mut options, b".") {
        "." => Some(amount(&mut options)?)
            .filter(|amount| !amount.starts_with('-'))
            .map(|amount| format!(".{amount}")),
        "" => None,
        _ => return None,
    };
    let bits = match options {
        b"hh" => 8,
        b"h" => 16,
        b"" => 32,
        b"l" => std::ffi::c_long::BITS,
        b"ll" | b"j" | b"t" | b"z" => 64,
        _ => return None,
    };
    let how = |length: &str| {
        let (precision, conversion) = (precision.as_deref().unwrap_or_default(), char::from(conversion));
        CString::new(format!("%{flags}{width}{precision}{length}{conversion}")).ok()
    };
    Some(match (conversion, value) {
        (b's', Argument::Text(text)) => Piece::Text(how("")?, text),
        (b's', Argument::Number(_)) => Piece::Text(how("")?, c"(null)"),
        (_, Argument::Text(_)) => return None,
        (b'c', Argument::Number(number)) => Piece::Character(how("")?, number as c_int),
        (b'p', Argument::Number(number)) => Piece::Pointer(how("")?, number as usize),
        (b'd' | b'i', Argument::Number(number)) => {
            Piece::Integer(how("ll")?, (number << (64 - bits)) as i64 >> (64 - bits))
        }
        (b'o' | b'u' | b'x' | b'X', Argument::Number(number)) => {
            Piece::Integer(how("ll")?, (number & u64::MAX >> (64 - bits)) as i64)
        }
        (_, Argument::Number(number)) => Piece::Float(how("")?, f64::from_bits(number)),
    })
}

/// Takes the leading bytes that are among `allowed`, which are ASCII.
fn take_while<'a>(bytes: &mut &'a [u8], allowed: &[u8]) -> &'a str {
    let (taken, rest) = bytes.split_at(bytes.iter().take_while(|byte| allowed.contains(byte)).count());
    *bytes = rest;
    str::from_utf8(taken).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_could_harm_the_host_never_reaches_its_printf() {
        let arguments = [Argument::Number(1), Argument::Number(2), Argument::Number(3)];
        for format in ["%n", "%ln", "%2$s", "%*1$d", "%**d", "%.1.1s", "%Lf", "%llls", "%5", "%"] {
            let literal = |piece| match piece {
                Piece::Literal(text) => text,
                other => panic!("{format} gave {other:?}"),
            };
            let text: Vec<_> = pieces(format.as_bytes(), &arguments).into_iter().map(literal).collect();
            assert_eq!(text.concat(), format.as_bytes());
        }
    }

    /// CUDA doesn't document these.
    #[test]
    fn the_rest_of_c_is_understood() {
        use Argument::Number;
        let converted = |options: &str, conversion, mut arguments: &[_]| {
            convert(options.as_bytes(), conversion, &mut arguments)
        };
        assert_eq!(converted("hh", b'd', &[Number(0x180)]), Some(Piece::Integer(c"%lld".into(), -128)));
        assert_eq!(converted("z", b'u', &[Number(1 << 40)]), Some(Piece::Integer(c"%llu".into(), 1 << 40)));
        let starred = |width: i32, precision: i32| {
            converted("*.*", b'f', &[Number(width as u64), Number(precision as u64), Number(0)])
        };
        assert_eq!(starred(8, 2), Some(Piece::Float(c"%8.2f".into(), 0.0)));
        assert_eq!(starred(-8, -2), Some(Piece::Float(c"%-8f".into(), 0.0)));
    }

    #[test]
    fn arguments_of_the_wrong_kind_or_number_are_not_converted() {
        assert_eq!(convert(b"", b'd', &mut &[Argument::Text(c"x")][..]), None);
        assert_eq!(convert(b"", b'd', &mut &[][..]), None);
        let text = convert(b"l", b's', &mut &[Argument::Number(8)][..]);
        assert_eq!(text, Some(Piece::Text(c"%s".into(), c"(null)")));
    }
}
