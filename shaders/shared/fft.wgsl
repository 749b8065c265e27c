// Code shared by the three unrolled passes of an FFT.
//
// A team of SIZE / 16 threads transforms two neighbouring lines of a pair of tiles at once, so a
// point is a `vec4f`: the real parts of the two lines, then their imaginary parts.
//
// A transform of SIZE points is one stage of radix RADIX, then one or two of radix 16. Each stage
// runs in registers, and the threads exchange points through workgroup memory in between. The
// frequencies come out in a scrambled order. Nothing sorts them: the weights' spectrum is made by
// the same code, and `backward` runs the stages in reverse. `backward` is a forward transform too;
// swapping real and imaginary parts before and after makes it the inverse.

#import dispatch
#import grid
#import dft
#import tiles

struct Params {
    groups: Groups,
    grid: Grid,
    tiles: Tiles,
    // Where packed pixels start in their buffer.
    first: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
// The twiddles of the first stage as [RADIX][SPAN], then those of the second as [16][16].
@group(0) @binding(3) var<storage> twiddles: array<vec2f>;

const TEAM = SIZE / 16u;
// The distance between the points of one butterfly of the first stage: 16 or 256.
const SPAN = SIZE / RADIX;
// Whether a gap after every 16 points fits in the default 16 KiB.
const IS_PADDED = SPAN == 256 && SIZE < 4096;

// Points are traded one component at a time. More at once would save barriers, but is slower: the
// memory that it takes lets fewer workgroups run side by side.
var<workgroup> traded: array<f32, select(SIZE, SIZE / 16 * 17, IS_PADDED) * TEAMS>;
// A thread does ROUNDS butterflies of the first stage, so it holds HELD = ROUNDS * RADIX points.
var<private> held: array<vec4f, HELD>;
// This thread's place in its team, and its team's in the workgroup.
var<private> member: u32;
var<private> team: u32;

// Finds this thread's team. Returns the team's number in the dispatch, which may be past the last.
fn join_team(id: vec3u, thread: u32) -> u32 {
    member = thread % TEAM;
    team = select(thread / TEAM, 0u, TEAMS == 1u);
    return group_number(params.groups, id) * TEAMS + team;
}

// The ways in which a line is dealt out to a team: one for each stage.
const FIRST = 0u;
const MIDDLE = 1u;
const LAST = 2u;

fn butterfly_of(slot: u32) -> u32 {
    return member + TEAM * (slot / RADIX);
}

// The point of the line that a slot of `held` stands for.
fn point_of(stage: u32, slot: u32) -> u32 {
    if stage == FIRST {
        return slot % RADIX * SPAN + butterfly_of(slot);
    }
    return select(16u * member + slot, member / 16u * 256u + member % 16u + 16u * slot, stage == MIDDLE);
}

// Unless RADIX divides 16, the last round has work for only some threads.
fn is_in_use(stage: u32, slot: u32) -> bool {
    let is_full_round = TEAM * (slot / RADIX + 1u) <= SPAN;
    return select(slot < 16u, is_full_round || butterfly_of(slot) < SPAN, stage == FIRST);
}

// The base index of a thread's points in workgroup memory. With padding, each point's index is this
// base plus a constant, and the clamps let the compiler see that it needs no bounds check.
fn first_place(stage: u32) -> u32 {
    if !IS_PADDED {
        return team * SIZE + point_of(stage, 0u);
    }
    let own = min(member, TEAM - 1u);
    let places = vec3(own + (own >> 4u), (own >> 4u) * 272u + (own & 15u), 17u * own);
    return min(team, TEAMS - 1u) * (SIZE / 16u * 17u) + places[stage];
}

// Where a slot's point is traded. Padded or swizzled, the points that a warp touches at once are
// spread over the memory banks. This function is inlined hundreds of times, so its size sets the
// compile time.
fn place_of(first: u32, step: u32) -> u32 {
    let place = first + step;
    return select(place ^ ((place >> 4u) & 31u), first + (step + step / 16u), IS_PADDED);
}

fn trade(dealt: u32, wanted: u32) {
    let firsts = vec2(first_place(dealt), first_place(wanted));
    for (var part = 0u; part < 4u; part++) { // unroll
        workgroupBarrier();
        for (var slot = 0u; slot < HELD; slot++) { // unroll
            const steps = vec3(slot % RADIX * SPAN + slot / RADIX * TEAM, 16u * slot, slot);
            if is_in_use(dealt, slot) {
                traded[place_of(firsts.x, steps[dealt])] = held[slot][part];
            }
        }
        workgroupBarrier();
        for (var slot = 0u; slot < HELD; slot++) { // unroll
            const steps = vec3(slot % RADIX * SPAN + slot / RADIX * TEAM, 16u * slot, slot);
            if is_in_use(wanted, slot) {
                held[slot][part] = traded[place_of(firsts.y, steps[wanted])];
            }
        }
    }
}

fn first_stage(is_forward: bool) {
    for (var round = 0u; round < ROUNDS; round++) { // unroll
        if is_in_use(FIRST, round * RADIX) {
            var points: array<vec4f, RADIX>;
            for (var i = 0u; i < RADIX; i++) { // unroll
                points[i] = held[round * RADIX + i];
            }
            if is_forward {
                points = first_dft(points);
            }
            for (var i = 1u; i < RADIX; i++) { // unroll
                points[i] = times(points[i], twiddles[i * SPAN + butterfly_of(round * RADIX)]);
            }
            if !is_forward {
                points = first_dft(points);
            }
            for (var i = 0u; i < RADIX; i++) { // unroll
                held[round * RADIX + i] = points[i];
            }
        }
    }
}

fn middle_twiddles() {
    for (var slot = 1u; slot < 16u; slot++) { // unroll
        held[slot] = times(held[slot], twiddles[SIZE + slot * 16u + member % 16u]);
    }
}

fn radix_16() {
    var points: array<vec4f, 16>;
    for (var slot = 0u; slot < 16u; slot++) { // unroll
        points[slot] = held[slot];
    }
    points = dft16(points);
    for (var slot = 0u; slot < 16u; slot++) { // unroll
        held[slot] = points[slot];
    }
}

// From points dealt as FIRST to frequencies dealt as LAST.
fn forward() {
    first_stage(true);
    if SPAN == 256u {
        trade(FIRST, MIDDLE);
        radix_16();
        middle_twiddles();
        trade(MIDDLE, LAST);
    } else {
        trade(FIRST, LAST);
    }
    radix_16();
}

// From frequencies dealt as LAST to points dealt as FIRST.
fn backward() {
    radix_16();
    if SPAN == 256u {
        trade(LAST, MIDDLE);
        middle_twiddles();
        radix_16();
        trade(MIDDLE, FIRST);
    } else {
        trade(LAST, FIRST);
    }
    first_stage(false);
}

// The work buffer holds points of two neighbouring columns. Rows are interleaved in twos,
// so that both a row's team and a column's team use all of each memory sector that they touch.
fn work_index(pair: u32, row: u32, column_pair: u32) -> u32 {
    let points = params.tiles.points;
    return (pair * points.y + (row & ~1u)) * (points.x / 2u) + 2u * column_pair + (row & 1u);
}
