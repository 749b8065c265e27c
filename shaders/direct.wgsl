// Direct convolution, unrolled for one small radius. A thread keeps a block of SLICES × ROWS × 4
// sums in registers and reads each input row once for all of them, with no barrier.
//
// `src/gpu/shader/direct.rs` generates `sum_block`.

#import blocks
#import frame

fn sum_interior(group: u32, thread: u32) {
    let corner = corner_in_group(group, thread, SLICES, ROWS);
    let place = vec3u(corner) >> vec3(2u, 0u, 0u);
    if all(place >= params.first) && all(place < params.end) {
        sum_block(corner);
    }
}
