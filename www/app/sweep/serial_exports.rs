//! Makes the example's serial loop a wasm module of its own, for the page's sweep of radii.
//! `scripts/site.js` compiles this file, and `loop.js` calls it.

#[path = "../../../examples/manhattan/serial.rs"]
mod serial;

use std::cell::RefCell;

thread_local! {
    /// The input, and after it the output.
    static PLANES: RefCell<Vec<f32>> = const { RefCell::new(Vec::new()) };
}

/// Makes room for two planes of this many cells, and gives the address of the first.
#[unsafe(no_mangle)]
pub extern "C" fn reserve(cells: usize) -> *mut f32 {
    PLANES.with_borrow_mut(|planes| {
        *planes = vec![0.0; 2 * cells];
        planes.as_mut_ptr()
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn blur(width: usize, radius: usize) {
    PLANES.with_borrow_mut(|planes| {
        let cells = planes.len() / 2;
        let (input, output) = planes.split_at_mut(cells);
        serial::blur(input, output, width, radius);
    });
}
