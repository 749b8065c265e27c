// A step of a symmetric stencil of radius 1 in wide numbers, for runs of many steps. A thread goes
// along LINES neighbouring columns, which share the cells that they read. Each slice's sums serve
// three outputs of a column.
//
// A tap's class is 4, 2 and 1 for being off the centre along the column, beside it and across. For each
// class, CLASSES has four bits: the number of its weight, or 8 if that is 0. Taps that share a weight are added
// up before their one multiplication. ALONG is the columns' axis, and LINES_READ is LINES + 2.
// IS_PLAIN is `Column::is_plain` in `src/plan/wide.rs`.

#import wide

const BESIDE = 3 - ALONG;

// For each weight, the sum of its taps. The last is for the taps that have none.
alias Sums = array<Wide, 9>;

// The offset of the cell that is seen at a position along an axis. It is far below 0 for a zero.
fn offset_of(axis: i32, position: i32) -> i32 {
    let size = params.grid.size;
    let cell = source(axis, position);
    return select(cell * vec3(1, size.x, size.x * size.y)[axis], (1 - IS_PLAIN) * (-1 << 29), cell < 0);
}

fn value_at(offset: i32) -> Wide {
    if IS_PLAIN == 1 {
        return input[u32(offset)];
    }
    return select(Wide(), input[u32(max(offset, 0))], offset >= 0);
}

@compute @workgroup_size(PIXEL_THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let size = params.grid.size;
    let length = i32(params.count);
    let threads = vec3u((vec3(size.x, size[BESIDE], size[ALONG]) - 1) / vec3(1, LINES, length) + 1);
    let place = pixel_in(vec2(threads.x, threads.y * threads.z), params.groups, id, thread);
    let first_line = i32(place.y % threads.y) * LINES;
    let first = i32(place.y / threads.y) * length;
    if first >= size[ALONG] {
        return;
    }
    var offsets: array<vec3i, LINES_READ>;
    for (var line = 0; line < LINES_READ; line++) { // unroll
        for (var x = 0; x < 3; x++) { // unroll
            offsets[line][x] = offset_of(BESIDE, first_line + line - 1) + offset_of(X, i32(place.x) + x - 1);
        }
    }

    // What the last slice gives its neighbours, and all that it has but for this slice's share.
    var last_side: array<Sums, LINES>;
    var pending: array<Sums, LINES>;
    for (var slice = first - 1; slice <= min(first + length, size[ALONG]); slice++) {
        let start = offset_of(ALONG, slice);
        var centre: array<Wide, LINES_READ>;
        var across: array<Wide, LINES_READ>;
        for (var line = 0; line < LINES_READ; line++) { // unroll
            centre[line] = value_at(start + offsets[line][1]);
            across[line] = plus(value_at(start + offsets[line][0]), value_at(start + offsets[line][2]));
        }
        var totals: array<Sums, LINES>;
        for (var line = 0; line < LINES; line++) { // unroll
            // What this slice gives its own output, and each of its neighbours'.
            var gives = array<Sums, 2>();
            for (var side = 0; side < 2; side++) { // unroll
                for (var near = 0; near < 3; near++) { // unroll
                    const BITS = u32(CLASSES) >> u32(16 * side + 8 * abs(near - 1));
                    const CENTRE = BITS & 15u;
                    const ACROSS = (BITS >> 4u) & 15u;
                    if CENTRE == ACROSS {
                        // The compiler then adds up a line once for all who read it.
                        gives[side][CENTRE] = plus(gives[side][CENTRE], plus(centre[line + near], across[line + near]));
                    } else {
                        gives[side][CENTRE] = plus(gives[side][CENTRE], centre[line + near]);
                        gives[side][ACROSS] = plus(gives[side][ACROSS], across[line + near]);
                    }
                }
            }
            for (var weight = 0u; weight < WEIGHTS; weight++) { // unroll
                totals[line][weight] = plus(pending[line][weight], gives[1][weight]);
                pending[line][weight] = plus(last_side[line][weight], gives[0][weight]);
                last_side[line][weight] = gives[1][weight];
            }
        }
        if slice > first {
            for (var line = 0; line < LINES; line++) { // unroll
                var total = Wide();
                for (var weight = 0u; weight < WEIGHTS; weight++) { // unroll
                    if IS_PLAIN == 1 {
                        total = plus(total, times_fraction(totals[line][weight], factors[OWN + weight]));
                    } else {
                        total = plus(total, times(totals[line][weight], factors[OWN + weight]));
                    }
                }
                var at = vec3(i32(place.x), 0, 0);
                at[BESIDE] = first_line + line;
                at[ALONG] = slice - 1;
                if IS_PLAIN == 0 {
                    finish(at, total);
                } else if !any(at >= size) {
                    output[index_in(size, at)] = total;
                }
            }
        }
    }
}
