//! An op's output, as later ops read it.

#[derive(Clone, Copy)]
pub struct Tensor<'a> {
    pub values: &'a [f32],
    pub grid: [usize; 2],
    pub channels: usize,
}

impl<'a> Tensor<'a> {
    #[inline(always)]
    pub fn at(&self, x: usize, y: usize) -> &'a [f32] {
        &self.values[(y * self.grid[0] + x) * self.channels..][..self.channels]
    }
}
