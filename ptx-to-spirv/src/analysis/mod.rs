//! Facts about the IR that passes share. Nothing here changes a function.

mod cfg;
mod components;
mod loops;
mod matrix_layout;
mod tree;
mod uniformity;

pub use cfg::{Cfg, reverse_postorder};
pub use components::strongly_connected;
pub use loops::Loops;
pub use matrix_layout::ignores_matrix_layout;
pub use tree::Tree;
pub use uniformity::{Level, Uniformity};

/// A function of empty blocks that branch anywhere.
#[cfg(test)]
pub fn random_graph(seed: u64) -> crate::ir::Function {
    use crate::ir::{Function, Terminator, Type};
    let mut random = fastrand::Rng::with_seed(seed);
    let mut function = Function::default();
    let blocks: Vec<_> = (0..random.usize(2..16)).map(|_| function.new_block()).collect();
    let condition = function.undef(Type::Bool);
    for block in function.blocks.keys() {
        let [a, b] = [(); 2].map(|()| blocks[random.usize(..blocks.len())].into());
        function.blocks[block].terminator = match random.u32(..8) {
            0 => Terminator::Exit,
            1 | 2 => Terminator::Jump(a),
            _ => Terminator::Branch(condition, [a, b]),
        };
    }
    function
}
