// A step of a symmetric stencil of radius 1 in wide numbers, for runs of many steps. A thread goes
// along a column, and each slice's sums serve three outputs.
//
// A tap's class is 4, 2 and 1 for being off the centre along the column, beside it and across. For each
// class, CLASSES has four bits: the number of its weight, or 8 if that is 0. Taps that share a weight are added
// up before their one multiplication. ALONG is the column's axis, and IS_CUT whether the edge rule
// shows zeros.

#import wide

// The outputs of a thread.
const LENGTH = 12u;
const BESIDE = 3 - ALONG;

// For each weight, the sum of its taps. The last is for the taps that have none.
alias Sums = array<Wide, 9>;

@compute @workgroup_size(PIXEL_THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let size = params.grid.size;
    let lines = u32(size[BESIDE]);
    let place = pixel_in(vec2(u32(size.x), lines * ((u32(size[ALONG]) + LENGTH - 1u) / LENGTH)), params.groups, id, thread);
    var at = vec3(i32(place.x), 0, 0);
    at[BESIDE] = i32(place.y % lines);
    let first = i32(place.y / lines * LENGTH);
    if first >= size[ALONG] {
        return;
    }
    let strides = vec3(1, size.x, size.x * size.y);
    var offsets: array<array<i32, 3>, 3>;
    for (var line = 0; line < 3; line++) { // unroll
        for (var x = 0; x < 3; x++) { // unroll
            let cell = vec2(source(X, at.x + x - 1), source(BESIDE, at[BESIDE] + line - 1));
            offsets[line][x] = select(cell.x + cell.y * strides[BESIDE], -1, IS_CUT == 1 && (cell.x | cell.y) < 0);
        }
    }

    // What the last slice gives its neighbours, and all that it has but for this slice's share.
    var last_side: Sums;
    var pending: Sums;
    for (var slice = first - 1; slice <= min(first + i32(LENGTH), size[ALONG]); slice++) {
        let start = source(ALONG, slice) * strides[ALONG];
        var middle: Sums;
        var side: Sums;
        for (var weight = 0u; weight < 8u; weight++) { // unroll
            middle[weight] = Wide();
            side[weight] = Wide();
        }
        for (var line = 0; line < 3; line++) { // unroll
            for (var x = 0; x < 3; x++) { // unroll
                const BITS = u32(CLASSES) >> u32(8 * abs(line - 1) + 4 * abs(x - 1));
                var value = input[u32(max(start + offsets[line][x], 0))];
                if IS_CUT == 1 {
                    value = select(Wide(), value, (start | offsets[line][x]) >= 0);
                }
                middle[BITS & 15u] = plus(middle[BITS & 15u], value);
                side[(BITS >> 16u) & 15u] = plus(side[(BITS >> 16u) & 15u], value);
            }
        }
        var total = Wide();
        for (var weight = 0u; weight < WEIGHTS; weight++) { // unroll
            total = plus(total, times(plus(pending[weight], side[weight]), factors[OWN + weight]));
            pending[weight] = plus(last_side[weight], middle[weight]);
            last_side[weight] = side[weight];
        }
        if slice > first {
            at[ALONG] = slice - 1;
            finish(at, total);
        }
    }
}
