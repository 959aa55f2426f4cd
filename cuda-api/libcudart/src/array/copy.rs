//! Copies to and from arrays of one or two dimensions. Horizontal positions and widths are in bytes.

use cuda_types::*;

use super::Shape;
use crate::copy::{Direction, End, rectangle};
use crate::exports::{Result, valid};

type Pointer = CUdeviceptr;

exports! { in_context |cuda|
    cudaMemcpy2DToArray, cudaMemcpy2DToArray_ptds(
        to: CUarray, x: usize, y: usize, from: Pointer, pitch: usize, width: usize, height: usize,
        kind: Direction,
    ) => rectangle(cuda, End::in_array(to, x, y)?, End::rows(from, pitch), width, height, kind, None);
    cudaMemcpy2DToArrayAsync, cudaMemcpy2DToArrayAsync_ptsz(
        to: CUarray, x: usize, y: usize, from: Pointer, pitch: usize, width: usize, height: usize,
        kind: Direction, stream: CUstream,
    ) => rectangle(cuda, End::in_array(to, x, y)?, End::rows(from, pitch), width, height, kind, Some(stream));
    cudaMemcpy2DFromArray, cudaMemcpy2DFromArray_ptds(
        to: Pointer, pitch: usize, from: CUarray, x: usize, y: usize, width: usize, height: usize,
        kind: Direction,
    ) => rectangle(cuda, End::rows(to, pitch), End::in_array(from, x, y)?, width, height, kind, None);
    cudaMemcpy2DFromArrayAsync, cudaMemcpy2DFromArrayAsync_ptsz(
        to: Pointer, pitch: usize, from: CUarray, x: usize, y: usize, width: usize, height: usize,
        kind: Direction, stream: CUstream,
    ) => rectangle(cuda, End::rows(to, pitch), End::in_array(from, x, y)?, width, height, kind, Some(stream));
    cudaMemcpy2DArrayToArray, cudaMemcpy2DArrayToArray_ptds(
        to: CUarray, to_x: usize, to_y: usize, from: CUarray, x: usize, y: usize, width: usize, height: usize,
        kind: Direction,
    ) => {
        rectangle(cuda, End::in_array(to, to_x, to_y)?, End::in_array(from, x, y)?, width, height, kind, None)
    };

    cudaMemcpyToArray, cudaMemcpyToArray_ptds(
        to: CUarray, x: usize, y: usize, from: Pointer, bytes: usize, kind: Direction,
    ) => wrapping(cuda, End::in_array(to, x, y)?, End::rows(from, 0), bytes, kind, None);
    cudaMemcpyToArrayAsync, cudaMemcpyToArrayAsync_ptsz(
        to: CUarray, x: usize, y: usize, from: Pointer, bytes: usize, kind: Direction, stream: CUstream,
    ) => wrapping(cuda, End::in_array(to, x, y)?, End::rows(from, 0), bytes, kind, Some(stream));
    cudaMemcpyFromArray, cudaMemcpyFromArray_ptds(
        to: Pointer, from: CUarray, x: usize, y: usize, bytes: usize, kind: Direction,
    ) => wrapping(cuda, End::rows(to, 0), End::in_array(from, x, y)?, bytes, kind, None);
    cudaMemcpyFromArrayAsync, cudaMemcpyFromArrayAsync_ptsz(
        to: Pointer, from: CUarray, x: usize, y: usize, bytes: usize, kind: Direction, stream: CUstream,
    ) => wrapping(cuda, End::rows(to, 0), End::in_array(from, x, y)?, bytes, kind, Some(stream));
    cudaMemcpyArrayToArray, cudaMemcpyArrayToArray_ptds(
        to: CUarray, to_x: usize, to_y: usize, from: CUarray, x: usize, y: usize, bytes: usize,
        kind: Direction,
    ) => wrapping(cuda, End::in_array(to, to_x, to_y)?, End::in_array(from, x, y)?, bytes, kind, None);
}

/// An end of a copy that goes on from each row of an array to the next.
struct Cursor {
    end: End,
    /// Memory has no rows.
    row_bytes: Option<usize>,
}

impl Cursor {
    unsafe fn new(cuda: &Driver, end: End) -> Result<Self> {
        let shape = (!end.array.is_null()).then(|| Shape::of(cuda, end.array)).transpose()?;
        let row_bytes = shape.map(|shape| shape.extent.width * shape.element_bytes());
        valid(row_bytes.is_none_or(|row| end.position[0] < row))?;
        Ok(Self { end, row_bytes })
    }

    fn left_in_row(&self) -> usize {
        self.row_bytes.map_or(usize::MAX, |row| row - self.end.position[0])
    }

    /// Passes over a rectangle, and gives its start.
    fn take(&mut self, width: usize, height: usize) -> End {
        let Some(row) = self.row_bytes else {
            let start = self.end.memory.start;
            self.end.memory.start = start.wrapping_add((width * height) as u64);
            return End::rows(start, width);
        };
        let start = self.end;
        let passed = start.position[0] + width * height;
        self.end.position = [passed % row, start.position[1].saturating_add(passed / row), 0];
        start
    }
}

unsafe fn wrapping(
    cuda: &Driver,
    to: End,
    from: End,
    mut bytes: usize,
    kind: Direction,
    stream: Option<CUstream>,
) -> Result {
    let (mut to, mut from) = (Cursor::new(cuda, to)?, Cursor::new(cuda, from)?);
    while bytes > 0 {
        let width = bytes.min(to.left_in_row()).min(from.left_in_row());
        let whole_rows = [&to, &from].iter().all(|cursor| cursor.row_bytes.is_none_or(|row| row == width));
        let height = if whole_rows { bytes / width } else { 1 };
        rectangle(cuda, to.take(width, height), from.take(width, height), width, height, kind, stream)?;
        bytes -= width * height;
    }
    Ok(())
}
