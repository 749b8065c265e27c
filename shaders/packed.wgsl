// Direct convolution by symmetric weights from opaque 8-bit pixels to the same, unrolled for one
// small radius. A thread goes down a strip one pixel wide, and exchanges pixels with its
// neighbours. The thread multiplies each input row once by each line of the weights, and the output
// that far above the row and the one that far below share the product.

#import dispatch
#import grid
#import raster

struct Params {
    groups: Groups,
    grid: Grid,
    input: Raster,
    output: Raster,
    // The outputs that are wanted: their corner in the grid, and their size.
    corner: vec2i,
    size: vec2u,
    // Rows in a strip.
    rows: u32,
    // LINES lines of TERMS. If separable: a factor for each line, then the one line that they scale.
    weights: array<vec4f, WEIGHT_QUADS>,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage> input: array<u32>;
@group(0) @binding(3) var<storage> reciprocals: array<f32>;
@group(0) @binding(5) var<storage, read_write> output: array<u32>;

const RX = TERMS - 1;
const RY = LINES - 1;

// The partial outputs, lowest first. The last is finished.
var<private> sums: array<vec3f, HEIGHT>;
// A batch of rows is on its way from memory while the one before it is summed.
var<private> ahead: array<u32, BATCH>;
var<workgroup> traded: array<u32, BATCH * THREADS>;

fn weight(index: i32) -> f32 {
    return params.weights[index / 4][index % 4];
}

// Reads a batch of rows from `y` on, in a column that is counted from the start of the buffer.
fn read_ahead(y: i32, column: u32) {
    if y >= 0 && y + BATCH <= params.grid.size.y {
        for (var step = 0u; step < BATCH; step++) { // unroll
            ahead[step] = input[column + (u32(y) + step) * params.input.pitch];
        }
    } else {
        for (var step = 0; step < BATCH; step++) { // unroll
            let row = source(Y, y + step);
            ahead[step] = input[column + u32(max(row, 0)) * params.input.pitch] * u32(row >= 0);
        }
    }
}

// Moves the colours in `mask` 10 bits apart, so that two pixels are added by one addition.
fn spread(word: u32, mask: vec3u) -> u32 {
    return (word & mask.r) + (word & mask.g) * 4u + (word & mask.b) * 16u;
}

// Green and blue stay 2^10 and 2^20 times too large until the end.
fn colours(sum: u32) -> vec3f {
    return vec3f(vec3(sum) & vec3(0x3ffu, 0xffc00u, 0x3ff00000u));
}

// Takes in the row whose window starts at this place among the traded pixels.
fn take_row(first: u32) {
    var terms: array<vec3f, TERMS>;
    terms[0] = colours(traded[first + RX]);
    for (var i = 1u; i < TERMS; i++) { // unroll
        terms[i] = colours(traded[first + RX - i] + traded[first + RX + i]);
    }
    var products: array<vec3f, LINES>;
    for (var line = 0; line < STORED_LINES; line++) { // unroll
        products[line] = terms[0] * weight(FACTORS + line * TERMS);
        for (var i = 1; i < TERMS; i++) { // unroll
            products[line] = fma(terms[i], vec3(weight(FACTORS + line * TERMS + i)), products[line]);
        }
    }
    let across = products[0];
    for (var line = 0; line < FACTORS; line++) { // unroll
        products[line] = across * weight(line);
    }
    for (var i = 1; i < HEIGHT; i++) { // unroll
        sums[HEIGHT - i] = sums[HEIGHT - i - 1] + products[abs(RY + 1 - i)];
    }
    sums[0] = products[RY];
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let group = group_number(params.groups, id);
    if group >= params.groups.end {
        return;
    }
    // Every thread reads a column. The last few have no output, as their windows would pass the end.
    let across = (params.size.x + OUTPUTS - 1u) / OUTPUTS;
    let top = group / across * params.rows;
    let left = group % across * OUTPUTS + thread;
    let x = params.corner.x + i32(left);
    let rows = i32(min(params.rows, params.size.y - top));
    let wanted_rows = select(0u, u32(rows), thread < OUTPUTS && left < params.size.x);
    let seen = source(X, x - RX);
    let column = params.input.first + u32(max(seen, 0));
    let mask = vec3(0xffu, 0xff00u, 0xff0000u) * u32(seen >= 0);
    let y = params.corner.y + i32(top);
    let first_output = params.output.first + top * params.output.pitch + left;

    // Away from the top and the bottom, a whole strip has one divisor.
    let renormalizes = params.grid.renormalizes != 0u;
    let is_cut = renormalizes && (y < RY || y + rows + RY > params.grid.size.y);
    let own_class = divisor_class(X, x);
    var reciprocal = select(1.0, reciprocals[select(0, divisor_row(0, y) + own_class, renormalizes)], renormalizes);

    read_ahead(y - RY, column);
    for (var next = -RY; next < rows + RY; next += BATCH) {
        workgroupBarrier();
        for (var step = 0u; step < BATCH; step++) { // unroll
            traded[step * THREADS + min(thread, THREADS - 1u)] = spread(ahead[step], mask);
        }
        workgroupBarrier();
        if next + BATCH < rows + RY {
            read_ahead(y + next + BATCH, column);
        }
        for (var step = 0; step < BATCH; step++) { // unroll
            take_row(u32(step) * THREADS + min(thread, OUTPUTS - 1u));
            let row = next + step - RY;
            if is_cut {
                reciprocal = reciprocals[divisor_row(0, y + max(row, 0)) + own_class];
            }
            let word = packed(sums[HEIGHT - 1] * (reciprocal * (1.0 / 255.0 / vec3(1.0, 1024.0, 1048576.0))));
            if u32(row) < wanted_rows {
                output[first_output + u32(row) * params.output.pitch] = word;
            }
        }
    }
}
