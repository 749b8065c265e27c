// Overlap-save convolution by loops, for any tile whose sides are powers of two. This shader does
// what the three `fft_` shaders do, more slowly, and compiles in a moment.
//
// A workgroup holds POINTS points, which are one line or several, and transforms them in place. As
// in `shared/fft.wgsl`, the frequencies stay scrambled, and the inverse transform is the same steps
// in reverse order, on points whose real and imaginary parts are swapped.

#import dispatch
#import grid
#import input
#import tiles

struct Params {
    groups: Groups,
    grid: Grid,
    tiles: Tiles,
    stage: u32,
}

// The values of `params.stage`.
const ROWS = 0u;
const COLUMNS = 1u;
const ROWS_BACK = 2u;

const POINTS = 2048u;
const THREADS = 256u;

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(3) var<storage> reciprocals: array<f32>;
// The POINTS roots of unity.
@group(0) @binding(4) var<storage> twiddles: array<vec2f>;
@group(0) @binding(5) var<storage, read_write> work: array<vec2f>;
// For COLUMNS the spectrum, real parts first. For ROWS_BACK the output.
@group(0) @binding(6) var<storage, read_write> other: array<f32>;

var<workgroup> held: array<vec2f, POINTS>;

fn times(a: vec2f, b: vec2f) -> vec2f {
    return a * b.x + vec2(-a.y, a.x) * b.y;
}

fn twiddled(x: mat4x2f, turns: u32) -> mat4x2f {
    return mat4x2(x[0], times(x[1], twiddles[turns]), times(x[2], twiddles[2u * turns]), times(x[3], twiddles[3u * turns]));
}

fn dft4(x: mat4x2f) -> mat4x2f {
    let odd = x[1] - x[3];
    let turned = vec2(odd.y, -odd.x);
    return mat4x2(x[0] + x[2] + (x[1] + x[3]), x[0] - x[2] + turned, x[0] + x[2] - (x[1] + x[3]), x[0] - x[2] - turned);
}

// Runs a step over every run of 2^bits points: of radix 4, or of radix 2 if the runs are that
// short.
fn butterflies(bits: u32, is_forward: bool, thread: u32) {
    let shift = max(bits, 2u) - 2u;
    let gap = 1u << shift;
    for (var number = thread; number < POINTS / 4u; number += THREADS) {
        let offset = number & (gap - 1u);
        let at = 4u * (number - offset) + offset;
        let turns = offset * ((POINTS / 4u) >> shift);
        var x = mat4x2(held[at], held[at + gap], held[at + 2u * gap], held[at + 3u * gap]);
        if bits == 1u {
            x = mat4x2(x[0] + x[1], x[0] - x[1], x[2] + x[3], x[2] - x[3]);
        } else if is_forward {
            x = twiddled(dft4(x), turns);
        } else {
            x = dft4(twiddled(x, turns));
        }
        for (var i = 0u; i < 4u; i++) { // unroll
            held[at + i * gap] = x[i];
        }
    }
}

fn transform(size: u32, is_forward: bool, thread: u32) {
    let bits = firstTrailingBit(size);
    let steps = (bits + 1u) / 2u;
    for (var step = 0u; step < steps; step++) {
        workgroupBarrier();
        butterflies(bits - 2u * select(steps - 1u - step, step, is_forward), is_forward, thread);
    }
    workgroupBarrier();
}

// Rows are interleaved in twos, so that a column uses half of each memory sector that it touches.
fn work_index(pair: u32, row: u32, column: u32) -> u32 {
    return (pair * params.tiles.points.y + (row & ~1u)) * params.tiles.points.x + 2u * column + (row & 1u);
}

fn read(corner: vec3i, row: u32, column: u32) -> f32 {
    let at = corner + params.tiles.shift + vec3i(vec3(column, row, 0u));
    return tap(select(-1, source_row(at.z, at.y), corner.z >= 0), source(X, at.x));
}

fn write(corner: vec3i, row: u32, column: u32, sum: f32) {
    let at = corner + vec3i(vec3(column, row, 0u));
    if corner.z < 0 || column >= u32(params.tiles.valid.x) || any(at.xy >= params.tiles.end) {
        return;
    }
    var value = sum;
    if params.grid.renormalizes != 0u {
        value *= reciprocals[divisor_row(at.z, at.y) + divisor_class(X, at.x)];
    }
    let index = row_start(at.z, at.y) + at.x;
    if params.tiles.adds != 0u {
        value += other[index];
    }
    other[index] = value;
}

// Multiplies a held frequency by the weights' spectrum, or stores it as that spectrum.
fn meet_spectrum(place: u32, real: u32) {
    let tiles = params.tiles;
    let imaginary = real + tiles.is_complex * tiles.points.x * tiles.points.y;
    if tiles.makes_spectrum != 0u {
        // A real spectrum has one place for both parts, so the real one goes last.
        other[imaginary] = held[place].y;
        other[real] = held[place].x;
    } else {
        held[place] = times(held[place], vec2(other[real], other[imaginary] * f32(tiles.is_complex))).yx;
    }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let group = group_number(params.groups, id);
    if group >= params.groups.end {
        return;
    }
    let tiles = params.tiles;
    let stage = params.stage;
    let size = select(tiles.points.x, tiles.points.y, stage == COLUMNS);
    let lines = vec3(tiles.used.y, tiles.points.x, u32(tiles.valid.y))[stage];
    // A team of threads moves each line in and out. The line's points start at `first` in `held`.
    let team = size / (POINTS / THREADS);
    let first = thread / team * size;
    let number = group * (POINTS / size) + thread / team;
    let pair = number / lines;
    let line = number % lines;
    let end = select(0u, size, number < tiles.teams);
    let real = tile_corner(pair, 0u);
    let imaginary = tile_corner(pair, 1u);

    for (var point = thread % team; point < end; point += team) {
        var value = vec2f();
        if stage == ROWS {
            value = vec2(read(real, line, point), read(imaginary, line, point));
        } else if stage == ROWS_BACK {
            value = work[work_index(pair, u32(tiles.margin.y) + line, point)];
        } else if point < tiles.used.y {
            value = work[work_index(pair, point, line)];
        }
        held[first + point] = value;
    }

    // Only the columns are transformed forward and back, and only forward when they make the
    // spectrum.
    let ways = select(1u, 2u - tiles.makes_spectrum, stage == COLUMNS);
    for (var way = 0u; way < ways; way++) {
        transform(size, way == 0u && stage != ROWS_BACK, thread);
        if way == 0u && stage == COLUMNS {
            for (var point = thread % team; point < end; point += team) {
                meet_spectrum(first + point, line * size + point);
            }
        }
    }

    for (var point = thread % team; point < end; point += team) {
        let value = held[first + point];
        if stage == ROWS {
            work[work_index(pair, line, point)] = value;
        } else if stage == ROWS_BACK {
            // The parts are still swapped.
            for (var side = params.groups.zero; side < 2u; side++) {
                write(select(imaginary, real, side == 1u), line, point - u32(tiles.margin.x), value[side]);
            }
        } else if point - u32(tiles.margin.y) < u32(tiles.valid.y) {
            work[work_index(pair, point, line)] = value;
        }
    }
}
