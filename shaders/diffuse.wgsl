// One of many steps of a symmetric stencil of radius 1, such as the heat equation's. A thread makes
// four outputs. Twin: `src/gpu/ops/diffuse.rs`.
//
// A plain sum errs by a rounding of the value itself, and on smooth data the same way on every step.
// This sums the differences to the neighbours instead. What adding that change to the value loses is
// kept, and goes into the next change, as in Kahan's summation.

#import dispatch
#import grid
#import blocks

struct Params {
    groups: Groups,
    grid: Grid,
    blocks: Blocks,
    // For a row 0 or 1 slices and 0 or 1 rows away: the weight at the centre, and that at each side.
    weights: array<vec4f, 4>,
    cval: f32,
    // The sum of those weights less 1, and what the cells outside that they leave out add.
    excess: f32,
    inflow: f32,
    is_first: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(6) var<storage, read_write> lost: array<vec4f>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let at = block_corner(id, thread, 1u, 1u);
    if any(at >= params.grid.size) {
        return;
    }
    let here = u32(row_start(at.z, at.y) + at.x) >> 2u;
    let own = input4[here];
    let owed = select(lost[here], vec4(), params.is_first != 0u);
    let to_outside = select(params.cval - own, vec4(), params.grid.renormalizes != 0u);
    let left = source(X, at.x - 1);
    let right = source(X, min(at.x + 4, params.grid.size.x));
    let is_last = at.x + vec4(1, 2, 3, 4) >= vec4(params.grid.size.x);
    let has_left = vec4(left >= 0, true, true, true);
    let has_right = !is_last | vec4(right >= 0);

    var change = params.excess * own + params.inflow;
    for (var z = 0; z < 3; z++) { // unroll
        for (var y = 0; y < 3; y++) { // unroll
            let weights = params.weights[2 * abs(z - 1) + abs(y - 1)];
            if weights.x != 0.0 || weights.y != 0.0 {
                let row = source_row(at.z + z - 1, at.y + y - 1);
                let quad = aligned_taps(row, at.x);
                change += weights.x * select(to_outside, quad - own, row >= 0);
                if weights.y != 0.0 {
                    let after = tap(row, right);
                    let lefts = vec4(tap(row, left), quad.xyz) - own;
                    let rights = select(vec4(quad.yzw, after), vec4(after), is_last) - own;
                    let is_row = vec4(row >= 0);
                    change += weights.y * (select(to_outside, lefts, has_left & is_row) + select(to_outside, rights, has_right & is_row));
                }
            }
        }
    }
    change = change * reciprocals_at(at) + owed;
    // Unless it is hidden behind a zero, a compiler may take `(own + change) - own` for `change`.
    let zero = vec4(params.groups.zero);
    let next = bitcast<vec4f>(bitcast<vec4u>(own + change) ^ zero);
    output4[here] = next;
    lost[here] = change - bitcast<vec4f>(bitcast<vec4u>(next - own) ^ zero);
}
