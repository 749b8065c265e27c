// Planes of floats, one after another in a buffer: colour, then perhaps alpha.

struct Planes {
    // Floats from one row to the next, and from one plane to the next.
    pitch: u32,
    length: u32,
    // 3, or 1 for grey.
    colours: u32,
    has_alpha: u32,
}

// Where a cell's red, green, blue and alpha are. In grey planes the first three are the same, and
// so is the last if there is no alpha plane.
fn places_of(planes: Planes, cell: vec2u) -> vec4u {
    let colour = planes.colours / 3u;
    let plane = vec4(0u, colour, 2u * colour, planes.colours * planes.has_alpha);
    return cell.y * planes.pitch + cell.x + plane * planes.length;
}
