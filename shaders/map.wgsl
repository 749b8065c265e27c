// Changes the sums of a pass, cell by cell. `src/gpu/ops/map.rs` describes the kinds. The
// arithmetic must match `src/cpu/passes.rs`.

#import dispatch
#import grid

struct Params {
    groups: Groups,
    grid: Grid,
    // The value outside, for each of the first four slices. Later ones take the last.
    outside: vec4f,
    kind: u32,
    amount: f32,
}

// The values of `params.kind`.
const ADD_OUTSIDE = 0u;
const COPY = 1u;
const SHARPEN = 2u;

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage> other: array<f32>;
@group(0) @binding(3) var<storage> outside_weights: array<f32>;
@group(0) @binding(5) var<storage, read_write> sums: array<f32>;

@compute @workgroup_size(PIXEL_THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let size = params.grid.size;
    let at = vec2i(pixel_in(vec2u(vec2(size.x, size.y * size.z)), params.groups, id, thread));
    if at.y >= size.y * size.z {
        return;
    }
    let cell = at.y * params.grid.pitch + at.x;
    if params.kind == ADD_OUTSIDE {
        let z = at.y / size.y;
        let weight = outside_weights[divisor_row(z, at.y % size.y) + divisor_class(X, at.x)];
        sums[cell] += params.outside[min(z, 3)] * weight;
    } else if params.kind == COPY {
        sums[cell] = other[cell];
    } else if params.kind == SHARPEN {
        sums[cell] = other[cell] + params.amount * (other[cell] - sums[cell]);
    } else {
        sums[cell] *= params.amount;
    }
}
