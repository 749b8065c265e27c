// Code shared by the direct shaders for arrays that are mostly interior. Their `sum_interior` reads
// four values at a time and knows no edge. The frame around the interior goes to extra workgroups,
// which loop: unrolled code for the edge rule would cost every thread registers, and a quarter of
// the speed.
//
// `src/gpu/shader/direct.rs` generates `sum_row`.

#import dispatch
#import grid
#import input
#import blocks

struct Params {
    groups: Groups,
    grid: Grid,
    blocks: Blocks,
    // The interior, in quads along x.
    first: vec3u,
    frame_groups: u32,
    end: vec3u,
    // 0, or the number of the interior's workgroups.
    first_frame_group: u32,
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
    let frame_group = group - params.first_frame_group;
    if frame_group < params.frame_groups {
        let at = frame_quad(frame_group * THREADS + thread);
        if all(at < params.grid.size) {
            sum_frame(at);
        }
        return;
    }
    sum_interior(select(group - params.frame_groups, group, group < params.first_frame_group), thread);
}
