// Transforms two rows back, and stores the outputs of both tiles of the pair.

#import fft_back

@group(0) @binding(5) var<storage, read_write> output: array<f32>;

fn store(run: vec2i, x: i32, value: f32, adds: bool) {
    if u32(x) < u32(run.y) {
        if adds {
            output[run.x + x] += value;
        } else {
            output[run.x + x] = value;
        }
    }
}

fn store_all(real: vec3i, imaginary: vec3i, row: i32, adds: bool) {
    // The parts are still swapped, so the imaginary tile comes first.
    let runs = array(run_of(imaginary, row), run_of(imaginary, row + 1), run_of(real, row), run_of(real, row + 1));
    for (var slot = 0u; slot < HELD; slot++) { // unroll
        if is_in_use(FIRST, slot) {
            let x = i32(point_of(FIRST, slot)) - params.tiles.margin.x;
            for (var i = 0; i < 4; i++) { // unroll
                store(runs[i], x, held[slot][i], adds);
            }
        }
    }
}

@compute @workgroup_size(TEAM * TEAMS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    if group_number(params.groups, id) >= params.groups.end {
        return;
    }
    let tiles = params.tiles;
    let number = join_team(id, thread);
    let per_pair = u32(tiles.valid.y + 1) / 2u;
    let pair = min(number, tiles.teams - 1u) / per_pair;
    let row = i32(number % per_pair * 2u);

    rows_back(pair, row);

    if number >= tiles.teams {
        return;
    }
    let real = tile_corner(pair, 0u);
    let imaginary = tile_corner(pair, 1u);
    if tiles.adds != 0u {
        store_all(real, imaginary, row, true);
    } else {
        store_all(real, imaginary, row, false);
    }
}
