// Reads two rows of a pair of tiles through the edge rule, and transforms them. With IS_PACKED it
// reads 8-bit pixels, and each pair of tiles is three pairs in the work buffer: one for each colour.

#import dispatch
#import grid
#import fft

@group(0) @binding(1) var<storage> input: array<u32>;
@group(0) @binding(5) var<storage, read_write> work: array<vec4f>;

// Where a tile's rows `row` and `row + 1` start in the input, or -1 for zeros.
fn rows_of(corner: vec3i, row: u32) -> vec2i {
    let first = corner + params.tiles.shift + vec3(0, i32(row), 0);
    return select(vec2(-1), vec2(source_row(first.z, first.y), source_row(first.z, first.y + 1)), corner.z >= 0);
}

// As in `input.wgsl`, a zero is a product, so that no read is conditional.
fn read(rows: vec2i, x: i32, colour: u32) -> vec2f {
    let column = source(X, x);
    let places = vec2u(max(rows, vec2(0)) + max(column, 0)) + IS_PACKED * params.first;
    let words = vec2(input[places.x], input[places.y]);
    let levels = vec2f((words >> vec2(8u * colour)) & vec2(255u));
    let values = select(bitcast<vec2f>(words), levels, IS_PACKED == 1 && params.tiles.makes_spectrum == 0u);
    return values * (vec2f(rows >= vec2(0)) * f32(column >= 0));
}

@compute @workgroup_size(TEAM * TEAMS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    if group_number(params.groups, id) >= params.groups.end {
        return;
    }
    let number = join_team(id, thread);
    let per_pair = (params.tiles.used.y + 1u) / 2u;
    let pair = number / per_pair;
    let row = number % per_pair * 2u;

    const COLOURS = 1u + 2u * IS_PACKED;
    let real = tile_corner(pair / COLOURS, 0u);
    let imaginary = tile_corner(pair / COLOURS, 1u);
    let real_rows = rows_of(real, row);
    let imaginary_rows = rows_of(imaginary, row);
    // Idle slots are read too, so that no branch comes between the reads.
    for (var slot = 0u; slot < HELD; slot++) { // unroll
        let x = params.tiles.shift.x + i32(point_of(FIRST, slot));
        held[slot] = vec4(read(real_rows, real.x + x, pair % COLOURS), read(imaginary_rows, imaginary.x + x, pair % COLOURS));
    }

    forward();

    if number < params.tiles.teams {
        for (var i = 0u; i < 8u; i++) { // unroll
            let left = held[2u * i];
            let right = held[2u * i + 1u];
            work[work_index(pair, row, i * TEAM + member)] = vec4(left.x, right.x, left.z, right.z);
            work[work_index(pair, row + 1u, i * TEAM + member)] = vec4(left.y, right.y, left.w, right.w);
        }
    }
}
