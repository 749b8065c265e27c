// How much of a pixel a mask covers. `src/gpu/ops/mask.rs` writes the table. The arithmetic must
// match `src/mask/outline.rs` and `src/mask/bitmap.rs`.
//
// The table starts with an entry for each square of 16 × 16 pixels: UNCOVERED, COVERED, or the
// offset of a record. A record is a count, and then the offsets of that many parts. If the count is
// 0, the square's 256 covers follow instead. These covers come from the host in float64, wherever
// float32 could put a pixel on the wrong side of a hard edge, or miss its level in a steep feather.

struct Mask {
    // The size of the area that the mask describes.
    size: vec2u,
    // The covers that are stretched to 0 and to 1.
    ramp: vec2f,
    // Squares in a row of the table; 0 if there is no table, and all of the area is covered.
    across: u32,
    is_inverted: u32,
    _padding: vec2u,
}

@group(0) @binding(3) var<storage> mask_table: array<u32>;

const SQUARE = 16u;
const UNCOVERED = 0u;
const COVERED = 1u;
// The first word of a part.
const RECTANGLE = 0u;
const ELLIPSE = 1u;
const BITMAP = 2u;

fn mask_pair(at: u32) -> vec2f {
    return bitcast<vec2f>(vec2(mask_table[at], mask_table[at + 1u]));
}

// The distance from a point in the first quadrant to an upright ellipse, by Newton's method.
fn distance_from_ellipse(point: vec2f, radii: vec2f) -> f32 {
    if length(point / radii) <= 1.0 {
        return 0.0;
    }
    let least = radii * (point - radii);
    var t = max(max(least.x, least.y), 0.0);
    for (var turn = 0; turn < 40; turn++) {
        let per = 1.0 / (t + radii * radii);
        let unit = radii * point * per;
        let square = dot(unit, unit);
        let excess = sqrt(square) - 1.0;
        t = max(t + excess * square / dot(unit * unit, per), 0.0);
        if excess < 4e-7 {
            break;
        }
    }
    return t * length(point / (t + radii * radii));
}

// After its kind, an outline has its centre, its axis, half its size, its rounding and its feather.
fn outline_cover(part: u32, offset: vec2u) -> f32 {
    let from_centre = vec2f(offset) - mask_pair(part + 1u);
    let axis = mask_pair(part + 3u);
    let point = abs(vec2(dot(from_centre, axis), dot(from_centre, vec2(-axis.y, axis.x))));
    let half_size = mask_pair(part + 5u);
    var from_core = length(max(point - half_size, vec2()));
    if mask_table[part] == ELLIPSE {
        from_core = distance_from_ellipse(point, half_size);
    }
    let rim = mask_pair(part + 7u);
    let near = saturate(1.0 - (from_core - rim.x) / rim.y);
    return near * near * (3.0 - 2.0 * near);
}

fn texel(row: u32, column: u32) -> f32 {
    return f32((mask_table[row + column / 4u] >> (column % 4u * 8u)) & 255u);
}

// After its kind, a bitmap has the offsets of its columns' positions, of its rows' and of its
// bytes, and the words in a row of the bytes. A position is a texel, and the share of the next one.
fn bitmap_cover(part: u32, offset: vec2u) -> f32 {
    let positions = vec2(mask_table[part + 1u], mask_table[part + 2u]) + 2u * offset;
    let first = vec2(mask_table[positions.x], mask_table[positions.y]);
    let share = bitcast<vec2f>(vec2(mask_table[positions.x + 1u], mask_table[positions.y + 1u]));
    let next = first + vec2u(share > vec2());
    let rows = mask_table[part + 3u] + vec2(first.y, next.y) * mask_table[part + 4u];
    let left = vec2(texel(rows.x, first.x), texel(rows.y, first.x));
    let along = left + (vec2(texel(rows.x, next.x), texel(rows.y, next.x)) - left) * share.x;
    let value = along.x + (along.y - along.x) * share.y;
    return select(value / 255.0, 1.0, value >= 255.0);
}

// The cover of the pixel at an offset from the area's corner, and 1 minus that.
fn cover_at(mask: Mask, offset: vec2u) -> vec2f {
    if any(offset >= mask.size) {
        return vec2(0.0, 1.0);
    }
    var record = COVERED;
    if mask.across != 0u {
        record = mask_table[offset.y / SQUARE * mask.across + offset.x / SQUARE];
    }
    if record <= COVERED {
        return select(vec2(1.0, 0.0), vec2(0.0, 1.0), record == UNCOVERED);
    }
    let count = mask_table[record];
    if count == 0u {
        // A sample holds the smaller of the two shares, which keeps its digits. The sign says which.
        let word = mask_table[record + 1u + offset.y % SQUARE * SQUARE + offset.x % SQUARE];
        let smaller = abs(bitcast<f32>(word));
        return select(vec2(smaller, 1.0 - smaller), vec2(1.0 - smaller, smaller), word >= 0x80000000u);
    }
    var most = 0.0;
    for (var i = 1u; i <= count && most < 1.0; i++) {
        let part = mask_table[record + i];
        if mask_table[part] == BITMAP {
            most = max(most, bitmap_cover(part, offset));
        } else {
            most = max(most, outline_cover(part, offset));
        }
    }
    let shown = select(most, 1.0 - most, mask.is_inverted != 0u);
    let cover = select(saturate((shown - mask.ramp.x) / (mask.ramp.y - mask.ramp.x)), 1.0, shown >= mask.ramp.y);
    return vec2(cover, 1.0 - cover);
}
