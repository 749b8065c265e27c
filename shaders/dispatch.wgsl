// Put in front of every shader.
//
// A loop marked `// unroll` is written out by `src/gpu/wgsl.rs`, so that the arrays it indexes
// stay in registers. Names in capitals that a file does not define come from its Rust twin.

// The workgroups of one dispatch, out of a flat range that may take several.
// Twin: `Launch::record` in `src/gpu/launch.rs`.
struct Groups {
    first: u32,
    end: u32,
    // Always 0, which the compiler cannot know.
    zero: u32,
    _padding: u32,
}

// A dispatch has two axes only because each is limited to 65,535 workgroups.
const GROUPS_PER_ROW = 32768u;

fn group_number(groups: Groups, id: vec3u) -> u32 {
    return groups.first + id.y * GROUPS_PER_ROW + id.x;
}
