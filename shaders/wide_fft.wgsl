// Overlap-save convolution in wide numbers. Two tiles make one complex tile, which is transformed along
// its rows, then along its columns and back, then back along its rows.
//
// The forward transform leaves its points in bit-reversed order, which the inverse undoes. It halves
// them at every stage, so that fixed point cannot overflow. `params.extent` is the size of a tile, and
// `params.corner` that of its output.

#import wide

// The values of `params.kind`. A spectrum is made by the last two, of a tile that is in `work`.
const ROWS = 0u;
const COLUMNS = 1u;
const ROWS_BACK = 2u;
const SPECTRUM_ROWS = 3u;
const SPECTRUM_COLUMNS = 4u;

const THREADS = 256u;
// A workgroup takes as many lines as have this many points.
const POINTS = 1024u;

struct Complex {
    re: Wide,
    im: Wide,
}

@group(0) @binding(4) var<storage> spectrum: array<Complex>;
@group(0) @binding(6) var<storage, read_write> work: array<Complex>;

var<workgroup> points: array<Complex, POINTS>;

fn turned(a: Complex, re: Factor, im: Factor) -> Complex {
    return Complex(minus(times(a.re, re), times(a.im, im)), plus(times(a.re, im), times(a.im, re)));
}

fn swapped(a: Complex) -> Complex {
    return Complex(a.im, a.re);
}

fn butterfly(number: u32, gap: u32, is_forward: bool) {
    let low = number + (number & ~(gap - 1u));
    let twiddle = OWN + 2u * (number & (gap - 1u)) * (POINTS / 2u / gap);
    var a = points[low];
    var b = points[low + gap];
    if is_forward {
        if params.kind < SPECTRUM_ROWS {
            a = Complex(halved(a.re), halved(a.im));
            b = Complex(halved(b.re), halved(b.im));
        }
        points[low] = Complex(plus(a.re, b.re), plus(a.im, b.im));
        // Swapping the parts before and after turns the other way.
        b = Complex(minus(a.im, b.im), minus(a.re, b.re));
    }
    b = turned(b, factors[twiddle], factors[twiddle + 1u]);
    if is_forward {
        points[low + gap] = swapped(b);
    } else {
        points[low] = Complex(plus(a.re, b.re), plus(a.im, b.im));
        points[low + gap] = Complex(minus(a.re, b.re), minus(a.im, b.im));
    }
}

fn transform(size: u32, thread: u32, is_forward: bool) {
    for (var span = 1u; span < size; span *= 2u) {
        workgroupBarrier();
        for (var number = thread; number < POINTS / 2u; number += THREADS) {
            butterfly(number, select(span, size / 2u / span, is_forward), is_forward);
        }
    }
    workgroupBarrier();
}

// The array's position of a point of a tile. It is beyond the last slice if there is no such tile.
fn position_of(tile: u32, point: vec2i) -> vec3i {
    let valid = params.corner.xy;
    let tiles = vec2u((params.grid.size.xy + valid - 1) / valid);
    let place = vec3i(vec3(tile % tiles.x, tile / tiles.x % tiles.y, tile / tiles.x / tiles.y));
    return vec3(place.xy * valid + point - params.grid.radius.xy, place.z);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let group = group_number(params.groups, id);
    if group >= params.groups.end {
        return;
    }
    let sides = vec2u(params.extent.xy);
    let area = sides.x * sides.y;
    let pair = group * POINTS / area;
    let is_along_columns = params.kind == COLUMNS || params.kind == SPECTRUM_COLUMNS;
    let size = select(sides.x, sides.y, is_along_columns);

    var places: array<u32, POINTS / THREADS>;
    for (var turn = 0u; turn < POINTS / THREADS; turn++) {
        let own = thread + turn * THREADS;
        let number = group * POINTS % area + own;
        let place = select(number, number % size * sides.x + number / size, is_along_columns);
        places[turn] = place;
        if params.kind == ROWS {
            // The bits that a sum would need are free, and lessen the transform's rounding.
            let point = vec2i(vec2(place % sides.x, place / sides.x));
            let tile = params.count + 2u * pair;
            points[own] = Complex(
                times(seen_at(position_of(tile, point)), factors[SIXTEEN]),
                times(seen_at(position_of(tile + 1u, point)), factors[SIXTEEN]),
            );
        } else {
            points[own] = work[pair * area + place];
        }
    }
    if params.kind != ROWS_BACK {
        transform(size, thread, true);
    }
    if params.kind == COLUMNS {
        for (var turn = 0u; turn < POINTS / THREADS; turn++) {
            let own = thread + turn * THREADS;
            let gain = spectrum[places[turn]];
            let power = u32(params.exponent);
            points[own] = turned(points[own], factor_of(gain.re, power), factor_of(gain.im, power));
        }
    }
    if params.kind == COLUMNS || params.kind == ROWS_BACK {
        transform(size, thread, false);
    }
    for (var turn = 0u; turn < POINTS / THREADS; turn++) {
        let value = points[thread + turn * THREADS];
        let point = vec2i(vec2(places[turn] % sides.x, places[turn] / sides.x));
        if params.kind != ROWS_BACK {
            work[pair * area + places[turn]] = value;
        } else if all(vec2u(point - params.grid.radius.xy) < vec2u(params.corner.xy)) {
            let tile = params.count + 2u * pair;
            finish(position_of(tile, point), times(value.re, factors[SIXTEENTH]));
            finish(position_of(tile + 1u, point), times(value.im, factors[SIXTEENTH]));
        }
    }
}
