//! The passes, in order.

use std::cell::LazyCell;
use std::sync::LazyLock;

use crate::analysis::{ignores_matrix_layout, reverse_postorder};
use crate::error::Result;
use crate::ir::{Callee, Function, FunctionId, Op, Space, System, substitute, verify};
use crate::link::Unit;
use crate::passes::{self, Extents, Program, SharedPlan, SyncPlan};
use crate::spirv::{self, Interface};
use crate::{KernelLayout, LaunchInput, Options, Statistics, Target, Translation};

pub fn translate(unit: &Unit, kernel: FunctionId, target: &Target, options: &Options) -> Result<Translation> {
    let reachable = unit.reachable(kernel);
    let mut statistics =
        Statistics { ptx_instructions: unit.instructions(&reachable), ..Statistics::default() };

    // What is the same for every target.
    let mut program = Program::load(unit, kernel, |function| {
        passes::settle_mode(function, target, options);
        passes::read_literal_formats(function, &unit.data)
    })?;
    if options.checked {
        // The library's loops end by themselves, and must not leave a message half written.
        let own = program.functions.iter_mut().filter(|(name, _)| matches!(name, Callee::Module(_)));
        own.for_each(|(_, function)| passes::stop_loops_after_fault(function));
    }
    passes::inline_by_cost(&mut program);
    passes::infer_spaces(&mut program);
    checkpoint_all("inline", &program)?;
    statistics.ir_operations = program.size();

    // Operations that the target lacks. Emulating them may call the library.
    program.functions.values_mut().for_each(passes::lower_generic);
    let mut options = options.clone();
    options.shared_in_scratch |= program.contains(|op| passes::needs_shared_in_scratch(op, target));
    let options = &options;
    let lower_operations = |function: &mut Function| {
        passes::lower_strict_atomics(function, options);
        passes::lower_atomics(function, target, options);
        passes::lower_dot_product(function, target);
        passes::lower_float(function, target, options)?;
        passes::clean_up(function);
        checkpoint("lower_float", function)
    };
    program.functions.values_mut().try_for_each(lower_operations)?;
    program.load_callees(unit, |routine| {
        passes::lower_generic(routine);
        lower_operations(routine)
    })?;
    passes::inline_by_cost(&mut program);

    // One function from here on.
    let function = &mut passes::share_calls(program);
    let stack_bytes = passes::lower_stacks(function, options);
    passes::clean_up(function);
    checkpoint("share_calls", function)?;

    let sync = passes::lower_sync(function, target, options)?;
    statistics.scheduled = sync.scheduled;
    checkpoint("lower_sync", function)?;

    let can_keep_matrices =
        || !options.shared_in_scratch && (target.mma_layouts || ignores_matrix_layout(function));
    if function.contains(|op| matches!(op, Op::Matrix(_))) && !can_keep_matrices() {
        return translate(unit, kernel, &Target { cooperative_matrices: false, ..target.clone() }, options);
    }

    let parameter_bytes = unit.functions[kernel].parameter_bytes();
    let shared = &unit.shared_layout(&reachable)?;
    if options.checked {
        let last_constant = unit.data.variables.iter().rfind(|variable| variable.constant);
        let constant_bytes = last_constant.map_or(0, |last| (last.offset + last.size) as u32);
        passes::check_accesses(function, &Extents { shared, parameter_bytes, constant_bytes }, target);
        checkpoint("check_accesses", function)?;
    }
    let tag = LazyCell::new(|| unit.tag(kernel));
    substitute(function, |b, op| (op == Op::System(System::KernelTag)).then(|| b.u32(*tag)));

    let push_parameters = passes::can_push_parameters(function, parameter_bytes, target);
    let shared = passes::lay_out_shared(function, shared, target);
    statistics.local_bytes = passes::lay_out_frames(function, stack_bytes)?;
    passes::lower_memory(function, target, options, push_parameters);
    passes::clean_up(function);
    checkpoint("lower_memory", function)?;

    passes::lower_products(function, target);
    checkpoint("lower_products", function)?;

    passes::structure(function)?;
    passes::dodge_driver_bugs(function);
    checkpoint("structure", function)?;

    let layout = layout(function, if push_parameters { parameter_bytes } else { 0 }, &sync, &shared, options);
    let interface = Interface { target, options, layout: &layout, local_bytes: statistics.local_bytes };
    let (spirv, instructions) = spirv::write(verify(function)?, &interface)?;
    statistics.spirv_instructions = instructions;
    Ok(Translation { spirv, layout, statistics })
}

fn layout(
    function: &Function,
    pushed_bytes: u32,
    sync: &SyncPlan,
    shared: &SharedPlan,
    options: &Options,
) -> KernelLayout {
    let order = reverse_postorder(function);
    let input = |op| if let Op::System(System::Input(input)) = op { Some(input) } else { None };
    let mut inputs: Vec<LaunchInput> = function.used_floating(&order).filter_map(input).collect();
    inputs.sort();
    let mut end = pushed_bytes;
    let place = |input: LaunchInput| {
        let offset = end.next_multiple_of(input.bytes());
        end = offset + input.bytes();
        (input, offset)
    };
    let shared_in_scratch = inputs.contains(&LaunchInput::Scratch);
    let uses_shared = function.contains(|op| op.space() == Some(Space::Shared));
    KernelLayout {
        inputs: inputs.into_iter().map(place).collect(),
        pushed_parameter_bytes: pushed_bytes,
        workgroup_multiple: sync.workgroup_multiple,
        full_subgroups: sync.full_subgroups,
        // A kernel that names no shared variable can only mean the dynamic memory.
        dynamic_shared_offset: shared
            .dynamic_offset
            .or((uses_shared && shared.static_bytes == 0).then_some(0)),
        static_shared_bytes: shared.static_bytes,
        mailbox_bytes_per_thread: shared.mailbox_bytes_per_thread,
        shared_in_scratch: options.shared_in_scratch && shared_in_scratch,
    }
}

fn checkpoint_all(pass: &str, program: &Program) -> Result<()> {
    program.functions.values().try_for_each(|function| checkpoint(pass, function))
}

/// Prints the IR if `VKCUDA_PRINT_IR` names the pass or is `all`, and verifies it in debug builds.
pub fn checkpoint(pass: &str, function: &Function) -> Result<()> {
    static PRINTED: LazyLock<Option<String>> = LazyLock::new(|| std::env::var("VKCUDA_PRINT_IR").ok());
    if PRINTED.as_deref().is_some_and(|passes| passes.split(',').any(|name| name == pass || name == "all")) {
        eprintln!("; after {pass}\n{function}");
    }
    if cfg!(debug_assertions) {
        verify(function).map_err(|error| error.during(pass))?;
    }
    Ok(())
}
