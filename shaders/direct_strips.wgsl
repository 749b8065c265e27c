// Direct convolution by symmetric weights, unrolled for one small radius. A thread goes down a strip
// four columns wide. The thread multiplies each input row once by each line of the weights, and the
// output that far above the row and the one that far below it share the product.
//
// Every other strip is walked upwards. Neighbours then want the rows between them at the same time,
// and the later reader finds them in the cache. The comments below speak of a strip that is walked
// downwards.
//
// `src/gpu/shader/direct.rs` generates `products_of_row`.

#import grid
#import blocks
#import frame

// The outputs that are begun and not finished, lowest first. OPEN is twice the radius.
var<private> sums: array<vec4f, OPEN>;
// The thread's own quads of the next rows. Reading ahead hides the wait for memory, and puts in the
// cache what the neighbours will need.
var<private> ahead: array<vec4f, AHEAD>;
// The index of the next row's quad, and the step from row to row.
var<private> here: i32;
var<private> onward: i32;

const RADIUS = OPEN / 2;

// A few rows are read above and below a strip that reach no output, and may be outside the buffer.
fn read_ahead(rows: i32) -> vec4f {
    return input4[min(u32(here + rows * onward), arrayLength(&input4) - 1u)];
}

// Takes in the next row. Returns the output that it finishes, which is RADIUS rows above it.
fn take_row() -> vec4f {
    let inside = min(u32(here - REACH), arrayLength(&input4) - 1u - 2u * REACH);
    let products = products_of_row(i32(inside) + REACH, ahead[0]);
    for (var i = 1; i < AHEAD; i++) { // unroll
        ahead[i - 1] = ahead[i];
    }
    ahead[AHEAD - 1] = read_ahead(AHEAD);
    here += onward;

    let finished = sums[OPEN - 1] + products[RADIUS];
    for (var i = 1; i < OPEN; i++) { // unroll
        sums[OPEN - i] = sums[OPEN - i - 1] + products[abs(RADIUS - i)];
    }
    sums[0] = products[RADIUS];
    return finished;
}

fn sum_interior(group: u32, thread: u32) {
    let corner = corner_in_group(group, thread, 1u, params.blocks.rows);
    let top = max(corner.y, i32(params.first.y));
    let rows = min(corner.y + i32(params.blocks.rows), i32(params.end.y)) - top;
    let place = vec2(u32(corner.x) >> 2u, u32(corner.z));
    if rows <= 0 || any(place < params.first.xz) || any(place >= params.end.xz) {
        return;
    }
    // The loop takes AHEAD rows at a time, which keeps each quad that is read ahead in one
    // register: moving a quad would wait for its load. So the loop finishes `early` outputs above
    // the strip.
    let early = (OPEN - LEAD + rows + AHEAD - 1) / AHEAD * AHEAD - rows;
    let is_upwards = u32(corner.y) / params.blocks.rows % 2u == 1u;
    let output = (row_start(corner.z, select(top, top + rows - 1, is_upwards)) + corner.x) >> 2u;
    onward = select(1, -1, is_upwards) * (params.grid.pitch >> 2u);
    here = output + (RADIUS - LEAD - early) * onward;
    for (var i = 0; i < AHEAD; i++) { // unroll
        ahead[i] = read_ahead(i);
    }
    // Outside the loop, the compiler drops these rows' share of the outputs above the strip.
    for (var i = 0; i < LEAD; i++) { // unroll
        _ = take_row();
    }
    // A branch between the rows would make their reads wait for each other. So the early outputs
    // are stored too, in the strip's first row, which gets its own afterwards.
    for (var row = -early; row < rows; row += AHEAD) {
        for (var i = 0; i < AHEAD; i++) { // unroll
            output4[output + max(row + i, 0) * onward] = take_row();
        }
    }
}
