// The array that a pass runs over, and its edge rule. A shader that uses this file has a uniform
// `params` with a member `grid`.

// Vectors are in the order x, y, z.
struct Grid {
    size: vec3i,
    pitch: i32,
    below: vec3i,
    slope: i32,
    above: vec3i,
    renormalizes: u32,
    radius: vec3i,
    symmetric: u32,
    classes: vec3i,
}

const X = 0;
const Y = 1;
const Z = 2;

// The cell seen at a position along an axis, or -1 for a zero. The rule must match
// `EdgeMap::source`.
fn source(axis: i32, position: i32) -> i32 {
    let length = params.grid.size[axis];
    let outside = select(params.grid.above[axis], params.grid.below[axis], position < 0)
        + params.grid.slope * position;
    let cell = select(outside, position, u32(position) < u32(length));
    return select(-1, cell, u32(cell) < u32(length));
}

fn row_start(z: i32, y: i32) -> i32 {
    return (z * params.grid.size.y + y) * params.grid.pitch;
}

// The start of the row seen at a position, or -1 for zeros.
fn source_row(z: i32, y: i32) -> i32 {
    let cell = vec2(source(Z, z), source(Y, y));
    return select(-1, row_start(cell.x, cell.y), (cell.x | cell.y) >= 0);
}

// A cell's class in the edge table, which must match `EdgeTable::class`. The padding after a row
// shares the class of the row's last cell.
fn divisor_class(axis: i32, position: i32) -> i32 {
    let radius = params.grid.radius[axis];
    let last = params.grid.size[axis] - 1;
    let cell = min(position, last);
    return select(
        min(cell, radius) + max(cell - max(last - radius, radius), 0),
        min(min(cell, last - cell), radius),
        params.grid.symmetric != 0u,
    );
}

// Where the divisors of a row start in their table.
fn divisor_row(z: i32, y: i32) -> i32 {
    let classes = params.grid.classes;
    return (divisor_class(Z, z) * classes.y + divisor_class(Y, y)) * classes.x;
}
