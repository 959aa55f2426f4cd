//! A radix tree that the host writes and a device reads: for each page, what to add to a pointer.

use std::collections::HashMap;
use std::ops::Range;

/// Which bits of a pointer index the tree.
#[derive(Clone, Copy, Debug)]
pub struct TableShape {
    /// Where each level takes its index from, root first. The last is the page size's logarithm.
    pub shifts: [u32; 3],
    /// The width of each index.
    pub bits: u32,
}

impl TableShape {
    pub fn node_bytes(self) -> u64 {
        8 << self.bits
    }

    /// A range, cut where one leaf ends and the next starts.
    fn leaves(self, Range { start, end }: Range<u64>) -> impl Iterator<Item = Range<u64>> {
        let reach = 1 << self.shifts[1];
        let parts = (start / reach * reach..end).step_by(reach as usize);
        parts.map(move |leaf| leaf.max(start)..end.min(leaf + reach)).filter(|part| !part.is_empty())
    }

    fn index(self, level: usize, pointer: u64) -> usize {
        (pointer >> self.shifts[level]) as usize & ((1 << self.bits) - 1)
    }
}

/// [`TableShape::node_bytes`] of memory that the reader can see.
pub trait TableNode {
    /// What the parent's entry holds to point here.
    fn address(&self) -> u64;
    /// Writes one entry whole, after every earlier write: the reader may be running.
    fn store(&self, index: usize, value: u64);
}

/// The tree. No inner entry is null: unused ones lead, through one shared node a level, to zero.
///
/// Nodes stay until the table is dropped, since a reader may be inside one.
pub struct AddressTable<N> {
    shape: TableShape,
    root: N,
    /// For the levels under the root.
    unused: [N; 2],
    /// By level and the pointer's bits above that level's index.
    nodes: HashMap<(usize, u64), N>,
}

impl<N: TableNode> AddressTable<N> {
    /// A table that gives zero for every pointer.
    pub fn new<E>(shape: TableShape, mut new_node: impl FnMut() -> Result<N, E>) -> Result<Self, E> {
        let leaf = filled(new_node()?, shape, 0);
        let middle = filled(new_node()?, shape, leaf.address());
        let root = filled(new_node()?, shape, middle.address());
        Ok(Self { shape, root, unused: [middle, leaf], nodes: HashMap::new() })
    }

    pub fn root_address(&self) -> u64 {
        self.root.address()
    }

    /// Gives `value` to every page that `pointers` touches.
    pub fn set<E>(
        &mut self,
        pointers: Range<u64>,
        value: u64,
        new_node: impl FnMut() -> Result<N, E>,
    ) -> Result<(), E> {
        if value != 0 {
            self.reserve(pointers.clone(), new_node)?;
        }
        self.write(pointers, value);
        Ok(())
    }

    /// Makes the nodes for every page that `pointers` touches.
    pub fn reserve<E>(
        &mut self,
        pointers: Range<u64>,
        mut new_node: impl FnMut() -> Result<N, E>,
    ) -> Result<(), E> {
        let shape = self.shape;
        for pointer in shape.leaves(pointers).map(|part| part.start) {
            let key = |level: usize| (level, pointer >> shape.shifts[level - 1]);
            for level in [1, 2] {
                if self.nodes.contains_key(&key(level)) {
                    continue;
                }
                let node = filled(new_node()?, shape, self.unused.get(level).map_or(0, N::address));
                let parent = if level == 1 { &self.root } else { &self.nodes[&key(1)] };
                parent.store(shape.index(level - 1, pointer), node.address());
                self.nodes.insert(key(level), node);
            }
        }
        Ok(())
    }

    /// As [`set`](Self::set), for the pages that have been [reserved](Self::reserve).
    pub fn write(&self, pointers: Range<u64>, value: u64) {
        let shape = self.shape;
        for part in shape.leaves(pointers) {
            if let Some(leaf) = self.nodes.get(&(2, part.start >> shape.shifts[1])) {
                (shape.index(2, part.start)..=shape.index(2, part.end - 1))
                    .for_each(|index| leaf.store(index, value));
            }
        }
    }
}

fn filled<N: TableNode>(node: N, shape: TableShape, value: u64) -> N {
    (0..1 << shape.bits).for_each(|index| node.store(index, value));
    node
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use super::*;

    const SHAPE: TableShape = TableShape { shifts: [8, 6, 4], bits: 2 };

    struct Node<'a>(&'a RefCell<Vec<[u64; 4]>>, usize);

    impl TableNode for Node<'_> {
        fn address(&self) -> u64 {
            self.1 as u64
        }

        fn store(&self, index: usize, value: u64) {
            self.0.borrow_mut()[self.1][index] = value;
        }
    }

    #[test]
    fn a_walk_agrees_with_a_flat_array_of_pages() {
        let memory = RefCell::new(Vec::new());
        let new_node = || {
            memory.borrow_mut().push([u64::MAX; 4]);
            Ok::<_, ()>(Node(&memory, memory.borrow().len() - 1))
        };
        let mut table = AddressTable::new(SHAPE, new_node).unwrap();
        let mut flat = [0; 64];
        for (range, value) in [(250..300, 7), (1000..1001, 9), (256..272, 0), (500..900, 0), (15..17, 3)] {
            range.clone().for_each(|pointer| flat[pointer as usize / 16] = value);
            table.set(range, value, new_node).unwrap();
            for pointer in 0..1024 {
                let step = |node: u64, level| memory.borrow()[node as usize][SHAPE.index(level, pointer)];
                assert_eq!((0..3).fold(table.root_address(), step), flat[pointer as usize / 16]);
            }
        }
    }
}
