// Like `fft_rows_back.wgsl`, for opaque 8-bit pixels. A team does its rows of red, then of green and
// blue, whose bytes it adds to the same words while those are still in the cache.

#import fft_back

@group(0) @binding(4) var<storage> reciprocals: array<f32>;
@group(0) @binding(5) var<storage, read_write> output: array<atomic<u32>>;

// Multiplies one of the four held rows by the reciprocals of its divisors.
fn renormalize(part: i32, corner: vec3i, row: i32) {
    let at = corner.xy + vec2(0, row);
    let is_cut = any(at < params.grid.radius.xy)
        || any(at + vec2(params.tiles.valid.x, 1) + params.grid.radius.xy > params.grid.size.xy);
    if params.grid.renormalizes != 0u && corner.z >= 0 && is_cut {
        let first = divisor_row(0, at.y);
        for (var slot = 0u; slot < HELD; slot++) { // unroll
            let x = at.x + i32(point_of(FIRST, slot)) - params.tiles.margin.x;
            held[slot][part] *= reciprocals[first + divisor_class(X, max(x, 0))];
        }
    }
}

fn store_all(runs: array<vec2i, 4>, colour: u32, is_first: bool) {
    for (var slot = 0u; slot < HELD; slot++) { // unroll
        let x = i32(point_of(FIRST, slot)) - params.tiles.margin.x;
        let bytes = min(vec4u(held[slot] + 0.5), vec4(255u)) << vec4(8u * colour);
        for (var i = 0; i < 4; i++) { // unroll
            if is_in_use(FIRST, slot) && u32(x) < u32(runs[i].y) {
                let place = params.first + u32(runs[i].x + x);
                if is_first {
                    atomicStore(&output[place], bytes[i] | 0xff000000u);
                } else {
                    atomicOr(&output[place], bytes[i]);
                }
            }
        }
    }
}

@compute @workgroup_size(TEAM * TEAMS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    if group_number(params.groups, id) >= params.groups.end {
        return;
    }
    for (var colour = 0u; colour < 3u + params.groups.zero; colour++) {
        // Otherwise the compiler keeps every address and twiddle in registers from one iteration to
        // the next.
        let number = join_team(id, thread + colour * params.groups.zero);
        let per_pair = u32(params.tiles.valid.y + 1) / 2u;
        let pair = min(number, params.tiles.teams - 1u) / per_pair;
        let row = i32(number % per_pair * 2u);

        rows_back(3u * pair + colour, row);

        if number < params.tiles.teams {
            var runs: array<vec2i, 4>;
            for (var i = 0; i < 4; i++) { // unroll
                let corner = tile_corner(pair, 1u - u32(i / 2));
                runs[i] = run_of(corner, row + i % 2);
                renormalize(i, corner, row + i % 2);
            }
            if colour == 0u {
                store_all(runs, 0u, true);
            } else {
                store_all(runs, colour, false);
            }
        }
    }
}
