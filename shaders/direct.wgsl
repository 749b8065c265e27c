// Direct convolution, unrolled for one small radius. A thread keeps a block of SLICES × ROWS × 4
// sums in registers and reads each input row once for all of them, with no barrier.
//
// This shader is for arrays that are mostly interior. Its blocks read four values at a time and
// know no edge. The frame around them goes to extra workgroups, which come first and loop: unrolled
// code for the edge rule would cost every thread registers, and a quarter of the speed.
//
// Twin: `src/gpu/direct.rs`, which writes `sum_block` and `sum_row`.

struct Params {
    groups: Groups,
    grid: Grid,
    blocks: Blocks,
    // The interior, in quads along x.
    first: vec3u,
    frame_groups: u32,
    end: vec3u,
    weights: array<vec4f, WEIGHT_QUADS>,
}

@group(0) @binding(0) var<uniform> params: Params;

fn unflattened(number: u32, size: vec3u) -> vec3u {
    return vec3(number % size.x, number / size.x % size.y, number / size.x / size.y);
}

// A quad of the frame, or one outside the array. The frame is counted as the slices before and
// after the interior, then the rows above and below it, then the quads to its left and right.
fn frame_quad(number: u32) -> vec3i {
    let whole = vec3u(vec3(params.grid.pitch >> 2u, params.grid.size.yz));
    let inner = params.end - params.first;
    var rest = number;
    var size = whole;
    var origin = vec3u();
    for (var axis = Z; axis >= X; axis--) {
        size[axis] = whole[axis] - inner[axis];
        if rest < size.x * size.y * size.z {
            var at = origin + unflattened(rest, size);
            at[axis] += select(inner[axis], 0u, at[axis] < params.first[axis]);
            return vec3i(at) * vec3(4, 1, 1);
        }
        rest -= size.x * size.y * size.z;
        size[axis] = inner[axis];
        origin[axis] = params.first[axis];
    }
    return params.grid.size;
}

fn sum_frame(at: vec3i) {
    let radius = params.grid.radius;
    let is_symmetric = params.grid.symmetric != 0u;
    let lines = select(2 * radius.y, radius.y, is_symmetric) + 1;
    var sums = vec4f();
    for (var dz = -radius.z; dz <= radius.z; dz++) {
        for (var dy = -radius.y; dy <= radius.y; dy++) {
            let place = select(vec2(dy, dz) + radius.yz, abs(vec2(dy, dz)), is_symmetric);
            sums += sum_row(at, source_row(at.z + dz, at.y + dy), u32(place.y * lines + place.x));
        }
    }
    finish(at, sums);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let group = group_number(params.groups, id);
    if group >= params.groups.end {
        return;
    }
    if group < params.frame_groups {
        let at = frame_quad(group * THREADS + thread);
        if all(at < params.grid.size) {
            sum_frame(at);
        }
        return;
    }
    let corner = corner_in_group(group - params.frame_groups, thread, SLICES, ROWS);
    let place = vec3u(corner) >> vec3(2u, 0u, 0u);
    if all(place >= params.first) && all(place < params.end) {
        sum_block(corner);
    }
}
