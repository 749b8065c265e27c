// Any rank among the cells of a footprint. A thread makes one output. It halves the range of keys in which
// that value lies, each time by counting the cells up to a guess.

#import rank

const THREADS = 128u;

// Each cell's offset from the output.
@group(0) @binding(3) var<storage> cells: array<vec4i>;

fn key_of(at: vec3i, cell: u32) -> i32 {
    let place = at + cells[cell].xyz;
    return flipped(bits_at(far_row(place.z, place.y), far_source(X, place.x), outside_of(at.z)));
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let at = tile_corner(id, THREADS, thread);
    if any(at >= params.grid.size) {
        return;
    }
    // The answer lies between these two keys. Each round narrows them to keys that the window holds.
    var low = LAST;
    var high = ~LAST;
    for (var cell = 0u; cell < params.places; cell++) {
        let key = key_of(at, cell);
        low = min(low, key);
        high = max(high, key);
    }
    let rank = u32(params.variant);
    high = select(high, low, rank == 0u);
    low = select(low, high, rank + 1u == params.places);
    while low < high {
        let guess = low + i32(u32(high - low) / 2u);
        var count = 0u;
        var below = low;
        var above = high;
        for (var cell = 0u; cell < params.places; cell++) {
            let key = key_of(at, cell);
            count += u32(key <= guess);
            below = select(below, max(below, key), key <= guess);
            above = select(min(above, key), above, key <= guess);
        }
        low = select(above, low, count > rank);
        high = select(high, below, count > rank);
    }
    store(at, flipped(low));
}
