// The median of 8-bit levels, after Huang. A workgroup goes down a tile with a histogram for each
// column's window: it counts the row that enters, and uncounts the one that leaves.

#import rank

const COLUMNS = 32u;
// The threads that share the counting for one column. The first of them finds the median.
const TEAM = 8;

// Two counts of 16 bits to a word. A column's words are COLUMNS apart, in a bank of their own.
var<workgroup> counts: array<atomic<u32>, 128u * COLUMNS>;

// Counts a cell once, or with a `change` of -1 uncounts it.
fn count(column: u32, bits: i32, change: u32) {
    let level = u32(bitcast<f32>(bits) * 255.0 + 0.5) & 255u;
    atomicAdd(&counts[(level >> 1u) * COLUMNS + column], change << ((level & 1u) * 16u));
}

fn both_counts(word: u32) -> u32 {
    return (word & 0xffffu) + (word >> 16u);
}

// The level that has `rank` cells before it: first its run of 16 levels, then its word.
fn nth(column: u32, rank: u32) -> u32 {
    var left = rank;
    var word = 0u;
    for (; word < 120u; word += 8u) {
        var run = 0u;
        for (var i = 0u; i < 8u; i++) { // unroll
            run += atomicLoad(&counts[(word + i) * COLUMNS + column]);
        }
        if both_counts(run) > left {
            break;
        }
        left -= both_counts(run);
    }
    var pair = atomicLoad(&counts[word * COLUMNS + column]);
    while both_counts(pair) <= left && word < 127u {
        left -= both_counts(pair);
        word++;
        pair = atomicLoad(&counts[word * COLUMNS + column]);
    }
    return 2u * word + u32((pair & 0xffffu) <= left);
}

@compute @workgroup_size(COLUMNS, TEAM)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_id) thread: vec3u) {
    let corner = tile_corner(id, 1u, 0u);
    if any(corner >= params.grid.size) {
        return;
    }
    for (var word = thread.y; word < 128u; word += TEAM) {
        atomicStore(&counts[word * COLUMNS + thread.x], 0u);
    }
    workgroupBarrier();
    let radius = params.grid.radius;
    let rank = u32((2 * radius.x + 1) * (2 * radius.y + 1)) / 2u;
    let outside = outside_of(corner.z);
    let centre = corner.x + i32(thread.x);
    for (var y = corner.y - 2 * radius.y; y < min(corner.y + params.tile.y, params.grid.size.y); y++) {
        let rows = vec2(far_row(corner.z, y + radius.y), far_row(corner.z, y - radius.y - 1));
        for (var x = i32(thread.y) - radius.x; x <= radius.x; x += TEAM) {
            let column = far_source(X, centre + x);
            let cells = vec2(bits_at(rows.x, column, outside), bits_at(rows.y, column, outside));
            count(thread.x, cells.x, 1u);
            count(thread.x, cells.y, 0u - u32(y > corner.y));
        }
        if y >= corner.y {
            workgroupBarrier();
            if thread.y == 0u {
                store(vec3(centre, y, corner.z), bitcast<i32>(f32(nth(thread.x, rank)) / 255.0));
            }
            workgroupBarrier();
        }
    }
}
