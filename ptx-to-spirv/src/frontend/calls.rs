//! Calls, parameters and the stack.
//!
//! In the IR every argument and result is a run of integers: `I64`s if it is made of aligned pairs
//! of words, else `I32`s. A `.param` variable is a frame slot like any other, and
//! `passes::split_frames` turns it into values unless its address is taken.

use super::scope::Binding;
use super::{Context, Instruction};
use crate::abi::FaultKind;
use crate::error::{Error, Result};
use crate::ir::{Builder, Callee, Op, Space, Stack, Terminator, Type, Value, Values};
use crate::limits::MAX_PARAMETER_BYTES;
use crate::link::{CallShape, Symbol, function_pointer, link_error};
use crate::syntax::{Declaration, Operand, PtxType, Signature};
use crate::{Parameter, library};

/// The type of the integers that carry a parameter, and how many there are.
fn pieces(size: u32, align: u32) -> (Type, u32) {
    if size.is_multiple_of(8) && align >= 8 { (Type::I64, size / 8) } else { (Type::I32, size.div_ceil(4)) }
}

fn parameter_size(parameter: &Declaration) -> Result<u32> {
    let size = u32::try_from(parameter.size).ok().filter(|&size| size <= MAX_PARAMETER_BYTES);
    size.ok_or_else(|| {
        Error::limit(format!("`{}` is larger than {MAX_PARAMETER_BYTES} bytes", parameter.name))
    })
}

pub fn call_shape(signature: &Signature) -> Result<CallShape> {
    let flatten = |parameters: &[Declaration]| {
        parameters.iter().try_fold(Vec::new(), |mut types, parameter| {
            let (ty, count) = pieces(parameter_size(parameter)?, parameter.align);
            types.extend(std::iter::repeat_n(ty, count as usize));
            Ok(types)
        })
    };
    Ok(CallShape { arguments: flatten(&signature.parameters)?, results: flatten(&signature.results)? })
}

pub fn kernel_parameters(signature: &Signature) -> Result<Vec<Parameter>> {
    let mut end = 0u32;
    let place = |parameter: &Declaration| {
        let (offset, size) = (end.next_multiple_of(parameter.align), parameter_size(parameter)?);
        end = offset + size;
        if end > MAX_PARAMETER_BYTES {
            return Err(Error::invalid(format!(
                "the kernel's parameters take more than {MAX_PARAMETER_BYTES} bytes"
            )));
        }
        Ok(Parameter { offset, size })
    };
    signature.parameters.iter().map(place).collect()
}

/// The integers that carry a `.param` variable or a register.
fn carriers(binding: &Binding) -> Option<(Type, u32)> {
    match *binding {
        Binding::Memory { space: Space::Local, size, align, .. } => Some(pieces(size, align)),
        Binding::Register(register) => {
            let size = register.ty.bytes() * register.lanes;
            (register.lanes == 1 || register.ty.bits() >= 32).then(|| pieces(size, size))
        }
        _ => None,
    }
}

fn not_a_parameter() -> Error {
    Error::invalid("a call's operands must be `.param` variables, registers or constants")
}

fn fetch(b: &Builder, cx: &mut Context, binding: &Binding) -> Result<Values> {
    let (ty, count) = carriers(binding).ok_or_else(not_a_parameter)?;
    Ok(match *binding {
        Binding::Memory { address, .. } => {
            (0..count).map(|index| b.load(Space::Local, ty, b.add(address, index * ty.bits() / 8))).collect()
        }
        Binding::Register(register) => {
            let words: Values = (0..register.lanes)
                .flat_map(|lane| b.words(b.get(cx.scopes.var(b, register, lane))))
                .collect();
            words.chunks(ty.bits() as usize / 32).map(|words| b.join_words(words, ty)).collect()
        }
        _ => Values::new(),
    })
}

fn deposit(b: &Builder, cx: &mut Context, binding: &Binding, values: &[Value]) {
    match *binding {
        Binding::Memory { address, .. } => {
            for (index, &value) in (0..).zip(values) {
                b.store(Space::Local, b.add(address, index * b.ty(value).bits() / 8), value);
            }
        }
        Binding::Register(register) => {
            let words: Values = values.iter().flat_map(|&value| b.words(value)).collect();
            for (lane, words) in (0..).zip(words.chunks(register.ty.bits().div_ceil(32) as usize)) {
                b.set(cx.scopes.var(b, register, lane), b.join_words(words, register.ty.ir()));
            }
        }
        _ => {}
    }
}

/// Declares a function's parameters and gives them their values. Returns its result variables.
pub fn receive_arguments<'s>(
    b: &Builder,
    cx: &mut Context<'_, 's>,
    signature: &Signature<'s>,
) -> Result<Vec<Binding>> {
    if let Some(layout) = &cx.definition.kernel_parameters {
        for (parameter, &Parameter { offset, size }) in signature.parameters.iter().zip(layout) {
            let (align, element_bytes) = (parameter.align, parameter.ty.bytes());
            let binding =
                Binding::Memory { space: Space::Param, address: b.u32(offset), size, align, element_bytes };
            cx.scopes.bind(parameter.name, binding).map_err(|error| error.at(parameter.position))?;
        }
        return Ok(Vec::new());
    }
    let mut declare = |parameter: &Declaration<'s>, is_argument: bool| {
        let binding = cx.declare(b, parameter)?;
        let (ty, count) = carriers(&binding).ok_or_else(not_a_parameter)?;
        if is_argument {
            let values: Values = (0..count).map(|_| b.add_param(b.block(), ty)).collect();
            deposit(b, cx, &binding, &values);
        }
        Ok(binding)
    };
    let at = |parameter: &Declaration, error: Error| error.at(parameter.position);
    for parameter in &signature.parameters {
        declare(parameter, true).map_err(|error| at(parameter, error))?;
    }
    signature.results.iter().map(|result| declare(result, false).map_err(|error| at(result, error))).collect()
}

pub fn return_results(b: &Builder, cx: &mut Context, results: &[Binding]) -> Result<()> {
    let mut values = Values::new();
    for result in results {
        values.extend(fetch(b, cx, result)?);
    }
    b.terminate(Terminator::Return(values));
    Ok(())
}

pub fn call(b: &Builder, i: &mut Instruction) -> Result<()> {
    i.flag("uni");
    i.ignore_other_operands();
    let (results, rest) = match &i.syntax.operands[..] {
        [Operand::List(results), rest @ ..] => (&results[..], rest),
        all => (&[][..], all),
    };
    let (target, arguments) = match rest {
        [Operand::Name(target), Operand::List(arguments), ..] => (*target, &arguments[..]),
        // A list of one constant reads as an expression in parentheses.
        [Operand::Name(target), Operand::Number(_), ..] => (*target, &rest[1..2]),
        [Operand::Name(target), ..] => (*target, &[][..]),
        _ => return Err(i.invalid("needs a function")),
    };
    let binding = |cx: &Context, operand: &Operand| match operand {
        Operand::Name(name) => cx.resolve(name).ok_or_else(|| super::operands::undeclared(name)),
        _ => Err(not_a_parameter()),
    };
    let callee = direct_callee(i, target)?;

    let mut args = Values::new();
    for argument in arguments {
        match (argument, callee) {
            (Operand::Number(number), Some((_, shape))) => {
                let is_wide = shape.arguments.get(args.len()) == Some(&Type::I64);
                let ty = if is_wide { PtxType::B64 } else { PtxType::B32 };
                args.push(b.constant(ty.ir(), ty.encode(*number)));
            }
            (Operand::Number(_), None) => return Err(i.unsupported()),
            _ => {
                let argument = binding(i.cx, argument)?;
                args.extend(fetch(b, i.cx, &argument)?);
            }
        }
    }
    let mut shape = CallShape { arguments: args.iter().map(|&arg| b.ty(arg)).collect(), results: Vec::new() };
    let mut destinations = Vec::new();
    for result in results {
        let result = binding(i.cx, result)?;
        let (ty, count) = carriers(&result).ok_or_else(not_a_parameter)?;
        destinations.push((result, shape.results.len()..shape.results.len() + count as usize));
        shape.results.extend(std::iter::repeat_n(ty, count as usize));
    }

    let values = match callee {
        Some((callee, expected)) => {
            let misfit = || i.invalid(format_args!("doesn't fit the parameters of `{target}`"));
            let args = regroup(b, &args, &expected.arguments).ok_or_else(misfit)?;
            let values = b.call(callee, &args, &expected.results);
            if target == "__assertfail" && matches!(callee, Callee::Library(_)) {
                b.leave(Terminator::Exit);
            }
            let is_foreign = matches!(callee, Callee::Module(id) if i.cx.unit.functions[id].source != i.cx.definition.source);
            if results.is_empty() || (is_foreign && values.is_empty()) {
                // numba-cuda declares a result that another module's function may lack. NVIDIA's driver refuses that.
                shape.results.iter().map(|&ty| b.constant(ty, 0)).collect()
            } else {
                regroup(b, &values, &shape.results).ok_or_else(misfit)?
            }
        }
        None => call_indirect(b, i, target, &args, shape)?,
    };
    destinations.into_iter().for_each(|(result, range)| deposit(b, i.cx, &result, &values[range]));
    Ok(())
}

/// The same words as integers of other widths: a caller may align a parameter unlike its callee.
fn regroup(b: &Builder, values: &[Value], types: &[Type]) -> Option<Values> {
    if values.iter().map(|&value| b.ty(value)).eq(types.iter().copied()) {
        return Some(values.into());
    }
    let words: Values = values.iter().flat_map(|&value| b.words(value)).collect();
    let mut rest = &words[..];
    let regrouped =
        types.iter().map(|&ty| Some(b.join_words(rest.split_off(..ty.bits() as usize / 32)?, ty))).collect();
    if rest.is_empty() { regrouped } else { None }
}

/// `None` if the call goes through a register.
fn direct_callee<'a>(
    i: &mut Instruction<'_, 'a, '_, '_>,
    name: &str,
) -> Result<Option<(Callee, &'a CallShape)>> {
    match i.cx.resolve(name) {
        Some(Binding::Register(_)) => Ok(None),
        Some(Binding::Symbol(Symbol::Function(id)))
            if i.cx.unit.functions[id].kernel_parameters.is_none() =>
        {
            i.cx.summary.callees.push(id);
            Ok(Some((i.cx.callee(id), &i.cx.unit.functions[id].shape)))
        }
        Some(Binding::Symbol(Symbol::Undefined))
            if library::SYSTEM_CALLS.contains(&name) && !i.in_library() =>
        {
            i.cx.summary.synchronizes_grid |= name == library::GRID_BARRIER;
            library::find(name).map(Some)
        }
        Some(Binding::Symbol(Symbol::Undefined))
            if name.starts_with("cuda") || name.starts_with("__cuda") =>
        {
            Err(Error::unsupported(format!(
                "`{name}` needs CUDA's device runtime (dynamic parallelism), which is not supported"
            )))
        }
        Some(Binding::Symbol(Symbol::Undefined)) => {
            Err(link_error(format!("`{name}` is declared but not defined"), i.b.position()))
        }
        Some(_) => Err(i.invalid(format_args!("calls `{name}`, which is no function"))),
        None => Err(super::operands::undeclared(name)),
    }
}

/// Tests the pointer against each function of this shape whose address the module takes.
fn call_indirect(
    b: &Builder,
    i: &mut Instruction,
    register: &str,
    args: &[Value],
    shape: CallShape,
) -> Result<Values> {
    let pointer = i.read_operand(&Operand::Name(register), PtxType::U64)?;
    let done = b.new_block();
    let results = shape.results.iter().map(|&ty| b.add_param(done, ty)).collect();
    for id in i.cx.unit.candidates(&shape) {
        b.if_then(b.eq(pointer, function_pointer(id)), || {
            b.jump(done, &b.call(i.cx.callee(id), args, &shape.results));
            b.switch_to(b.new_block());
        });
    }
    b.fault(FaultKind::BadCall, pointer);
    b.switch_to(done);
    if !i.cx.summary.indirect_calls.contains(&shape) {
        i.cx.summary.indirect_calls.push(shape);
    }
    Ok(results)
}

pub fn alloca(b: &Builder, i: &mut Instruction) -> Result<()> {
    i.flag("local");
    let ty = i.ty_among(&[PtxType::U32, PtxType::U64])?;
    let size = i.read(1, ty)?;
    let align = if i.operand_count() > 2 { i.immediate(2)?.clamp(8, 1 << 23) } else { 8 };
    let start =
        b.and(b.add(b.op(Op::StackPointer(Stack::Alloca), Type::I32, &[]), align - 1), align.wrapping_neg());
    // Any size that could wrap is too large for the stack, and stays so.
    b.op(Op::SetStackPointer(Stack::Alloca), Type::None, &[b.add(start, b.low(b.umin(size, 1 << 30)))]);
    i.cx.uses_alloca = true;
    i.write(ty, b.resize(start, ty.ir(), false))
}

pub fn stacksave(b: &Builder, i: &mut Instruction) -> Result<()> {
    let ty = i.ty_among(&[PtxType::U32, PtxType::U64])?;
    i.write(ty, b.resize(b.op(Op::StackPointer(Stack::Alloca), Type::I32, &[]), ty.ir(), false))
}

pub fn stackrestore(b: &Builder, i: &mut Instruction) -> Result<()> {
    let ty = i.ty_among(&[PtxType::U32, PtxType::U64])?;
    b.op(Op::SetStackPointer(Stack::Alloca), Type::None, &[b.low(i.read(0, ty)?)]);
    Ok(())
}
