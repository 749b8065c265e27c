// Transforms two columns, multiplies them by the weights' spectrum and transforms them back, in
// place. Given the weights' own rows, it stores their spectrum instead.

#import dispatch
#import fft

@group(0) @binding(5) var<storage, read_write> work: array<vec4f>;
// The real parts, then the imaginary parts if there are any.
@group(0) @binding(6) var<storage, read_write> spectrum: array<vec2f>;

@compute @workgroup_size(TEAM * TEAMS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    if group_number(params.groups, id) >= params.groups.end {
        return;
    }
    let tiles = params.tiles;
    let number = join_team(id, thread);
    let is_wanted = number < tiles.teams;
    let per_pair = tiles.points.x / 2u;
    let pair = min(number, tiles.teams - 1u) / per_pair;
    let column_pair = number % per_pair;

    for (var slot = 0u; slot < HELD; slot++) { // unroll
        let row = point_of(FIRST, slot);
        let point = work[work_index(pair, min(row, tiles.used.y - 1u), column_pair)];
        held[slot] = select(vec4f(), point, row < tiles.used.y);
    }

    forward();

    let real = column_pair * SIZE + member;
    let imaginary = real + per_pair * SIZE;
    if tiles.makes_spectrum != 0u {
        for (var slot = 0u; slot < 16u; slot++) { // unroll
            if is_wanted {
                spectrum[real + slot * TEAM] = held[slot].xy;
            }
            if is_wanted && tiles.is_complex != 0u {
                spectrum[imaginary + slot * TEAM] = held[slot].zw;
            }
        }
        return;
    }
    // Each product has its real and imaginary parts swapped, for the inverse transform.
    if tiles.is_complex != 0u {
        for (var slot = 0u; slot < 16u; slot++) { // unroll
            let point = held[slot];
            held[slot] = point.zwxy * spectrum[real + slot * TEAM].xyxy
                + vec4(point.xy, -point.zw) * spectrum[imaginary + slot * TEAM].xyxy;
        }
    } else {
        for (var slot = 0u; slot < 16u; slot++) { // unroll
            held[slot] = held[slot].zwxy * spectrum[real + slot * TEAM].xyxy;
        }
    }

    // Otherwise the compiler keeps every address and twiddle of the forward transform in registers.
    member += params.groups.zero;
    backward();

    for (var slot = 0u; slot < HELD; slot++) { // unroll
        let row = point_of(FIRST, slot);
        if is_wanted && is_in_use(FIRST, slot) && row - u32(tiles.margin.y) < u32(tiles.valid.y) {
            work[work_index(pair, row, column_pair)] = held[slot];
        }
    }
}
