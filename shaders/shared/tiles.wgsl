// The tiles of overlap-save convolution. Two real tiles share one complex tile, as its real and
// imaginary parts. A shader that uses this file has a member `tiles` in its `params`.

// Vectors are in the order x, y, z.
struct Tiles {
    // The first output of tile 0.
    origin: vec3i,
    // Tiles in all.
    count: u32,
    // From a tile's first output to its first input.
    shift: vec3i,
    // The pair that is first in the work buffer.
    first_pair: u32,
    // Points in a tile.
    points: vec2u,
    // Tiles across and down a slice.
    across: vec2u,
    // A tile's outputs, and the points before the first of them.
    valid: vec2i,
    margin: vec2i,
    // The position just past the last output.
    end: vec2i,
    // The points of a tile that are not zeros.
    used: vec2u,
    // Teams in this dispatch.
    teams: u32,
    // Whether outputs are added to the outputs of earlier pieces of the weights.
    adds: u32,
    // Whether the spectrum has an imaginary part, and whether this dispatch makes it.
    is_complex: u32,
    makes_spectrum: u32,
}

// The first output of one of a pair's two tiles. Its z is -1 if there is no such tile.
fn tile_corner(pair: u32, side: u32) -> vec3i {
    let tiles = params.tiles;
    let tile = 2u * (tiles.first_pair + pair) + side;
    let row = tile / tiles.across.x;
    let place = vec3i(vec3(tile % tiles.across.x, row % tiles.across.y, row / tiles.across.y));
    return select(vec3(-1), tiles.origin + place * vec3(tiles.valid, 1), tile < tiles.count);
}
