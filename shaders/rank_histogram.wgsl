// The median of 8-bit levels, after Huang. A thread goes down one column of a tile with a histogram
// of its window: it counts the row that enters, and uncounts the one that leaves.

#import rank

const THREADS = 32u;

// Two counts of 16 bits to a word. A thread's words are THREADS apart, each in a bank of its own.
var<workgroup> counts: array<u32, 128u * THREADS>;

// The search for the median starts where the last one ended: at this group of four levels.
var<private> pivot: u32;
// The window's cells in the groups before it.
var<private> below: u32;

// Counts a cell once, or with a `change` of -1 uncounts it.
fn count(thread: u32, bits: i32, change: u32) {
    let level = u32(bitcast<f32>(bits) * 255.0 + 0.5) & 255u;
    counts[(level >> 1u) * THREADS + thread] += change << ((level & 1u) * 16u);
    below += select(0u, change, level < 4u * pivot);
}

// The counts of the pivot's four levels.
fn pivot_counts(thread: u32) -> vec4u {
    let words = vec2(counts[2u * pivot * THREADS + thread], counts[(2u * pivot + 1u) * THREADS + thread]);
    return (words.xxyy >> vec4(0u, 16u, 0u, 16u)) & vec4(0xffffu);
}

fn median(thread: u32, rank: u32) -> u32 {
    while below > rank && pivot > 0u {
        pivot--;
        below -= dot(pivot_counts(thread), vec4(1u));
    }
    var here = pivot_counts(thread);
    while below + dot(here, vec4(1u)) <= rank && pivot < 63u {
        below += dot(here, vec4(1u));
        pivot++;
        here = pivot_counts(thread);
    }
    let totals = below + vec3(here.x, here.x + here.y, here.x + here.y + here.z);
    return 4u * pivot + dot(vec3u(totals <= vec3(rank)), vec3(1u));
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let top = tile_corner(id, 1u, 0u) + vec3(i32(thread), 0, 0);
    if any(top >= params.grid.size) {
        return;
    }
    for (var word = 0u; word < 128u; word++) {
        counts[word * THREADS + thread] = 0u;
    }
    let radius = params.grid.radius;
    let rank = u32((2 * radius.x + 1) * (2 * radius.y + 1)) / 2u;
    let outside = outside_of(top.z);
    let last = top.x + radius.x;
    for (var y = top.y - 2 * radius.y; y < min(top.y + params.tile.y, params.grid.size.y); y++) {
        let rows = vec2(far_row(top.z, y + radius.y), far_row(top.z, y - radius.y - 1));
        // Four columns are read before any is counted, so that the reads do not wait for each other.
        for (var x = top.x - radius.x; x <= last; x += 4) {
            var cells: array<vec2i, 4>;
            for (var i = 0; i < 4; i++) { // unroll
                let column = far_source(X, min(x + i, last));
                cells[i] = vec2(bits_at(rows.x, column, outside), bits_at(rows.y, column, outside));
            }
            for (var i = 0; i < 4; i++) { // unroll
                count(thread, cells[i].x, u32(x + i <= last));
                count(thread, cells[i].y, 0u - u32(x + i <= last && y > top.y));
            }
        }
        if y >= top.y {
            store(vec3(top.x, y, top.z), bitcast<i32>(f32(median(thread, rank)) / 255.0));
        }
    }
}
