// The header of every shader's `Params`, and the numbering of workgroups.

// The workgroups of one dispatch, out of a flat range that may take several.
struct Groups {
    first: u32,
    end: u32,
    // Always 0, which the compiler cannot know. In a loop's bound it keeps the loop from being
    // unrolled, and so shortens the compile.
    zero: u32,
    _padding: u32,
}

// A dispatch has two axes only because each is limited to 65,535 workgroups.
const GROUPS_PER_ROW = 32768u;

fn group_number(groups: Groups, id: vec3u) -> u32 {
    return groups.first + id.y * GROUPS_PER_ROW + id.x;
}

// Threads in a workgroup of the shaders that take one pixel each.
const PIXEL_THREADS = 256u;

// A thread's pixel in a box of this size. If it has none, y is at least the box's height.
fn pixel_in(size: vec2u, groups: Groups, id: vec3u, thread: u32) -> vec2u {
    let group = group_number(groups, id);
    let number = group * PIXEL_THREADS + thread;
    return select(size, vec2(number % size.x, number / size.x), group < groups.end);
}
