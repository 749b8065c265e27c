//! The planner's choices, which no test of an answer can see.

use proptest::prelude::*;
use proptest::test_runner::TestRunner;

use super::blocks::{BlockGrid, block_numbers};
use super::graph::{Graph, Paint, TileBudget};
use super::tiles::Tiling;
use super::{Access, Changes, Edit, Method, Problem, Processor, choose, fft};
use crate::base::grid::{self, Block, Dims};
use crate::base::progress::{Progress, run_now};
use crate::data::image::Image;
use crate::data::transparency::Transparency;
use crate::spec::edge::Edge;
use crate::spec::options::{Options, Overlap};
use crate::spec::region::{Effect, Region};
use crate::spec::shape::Shape;
use crate::spec::stencil::Stencil;

const PICTURE: Dims = [1, 600, 800];

fn methods(stencil: crate::Result<Stencil>, processor: Processor) -> Vec<Method> {
    let (stencil, shape) = (&stencil.unwrap().for_axes(2).unwrap(), [1, 4096, 4096]);
    let problem = Problem { stencil, shape, window: Block::whole(shape), access: Access::Planes };
    let plan = choose(problem, processor, &|_| Some(1.0));
    plan.unwrap().passes.iter().map(|pass| pass.algorithm.method()).collect()
}

fn square(x: f64, y: f64, effect: Effect) -> Region {
    Region::new(Shape::Rectangle([x, y, 40.0, 40.0]), effect).unwrap()
}

fn mean(radius: usize) -> Effect {
    Effect::Blur(Some(Stencil::mean(radius).unwrap()))
}

fn edit_with(options: Options) -> Edit {
    let content = Image::new(PICTURE[2], PICTURE[1], 3, vec![0_u8; 3 * grid::volume(PICTURE)])
        .unwrap()
        .into();
    run_now(Edit::new(&content, &Transparency::default(), &options, Progress::default())).unwrap()
}

fn edit(regions: impl Into<Vec<Region>>) -> Edit {
    edit_with(Options { regions: regions.into(), ..Options::default() })
}

fn at(x: usize, y: usize) -> Block {
    Block::of(y..y + 40, x..x + 40)
}

#[test]
fn small_radii_are_direct_and_large_ones_take_an_fft() {
    for processor in [Processor::Gpu, Processor::Cpu] {
        assert_eq!(methods(Stencil::manhattan(2), processor), [Method::Direct]);
        assert_eq!(methods(Stencil::manhattan(64), processor), [Method::Fft]);
    }
    assert_eq!(methods(Stencil::gaussian(4.0), Processor::Gpu), [Method::Column, Method::General]);
}

#[test]
fn every_fft_cut_yields_all_outputs_and_holds_all_weights() {
    let problems = (1..9000_usize, 0..8192_usize, prop::bool::ANY);
    let checked = TestRunner::deterministic().run(&problems, |(length, radius, is_wrapped)| {
        let (edge, radius) =
            (if is_wrapped { Edge::Wrap } else { Edge::Constant }, radius % length);
        let cuts = fft::cuts(Processor::Gpu, edge, length, length, radius);
        prop_assert!(!cuts.is_empty());
        for cut in cuts {
            prop_assert!(cut.tiles * cut.valid >= length && cut.valid + cut.radius <= cut.size);
            prop_assert!(cut.pieces * (2 * cut.radius + 1) > 2 * radius);
        }
        Ok(())
    });
    checked.unwrap();
}

#[test]
fn tiles_cover_their_area_once_and_fit_their_budget() {
    let problems = (0..700_usize, 1..100_usize, 0..30_usize, 5000..50_000_usize, 1..5_usize);
    let checked =
        TestRunner::deterministic().run(&problems, |(left, width, halo, most, concurrency)| {
            let area = Block::of(7..590, left..left + width);
            let tiles =
                Tiling::with_halo(PICTURE, [0, halo, halo]).fit(area, most, concurrency).unwrap();
            prop_assert_eq!(
                tiles.iter().map(|tile| tile.output.cells()).sum::<usize>(),
                area.cells()
            );
            for (number, tile) in tiles.iter().enumerate() {
                prop_assert!(
                    tile.input.cells() <= most
                        && tile.output.intersection(area) == Some(tile.output)
                );
                prop_assert!(
                    tiles[..number]
                        .iter()
                        .all(|other| other.output.intersection(tile.output).is_none())
                );
                prop_assert_eq!(tile.input.start[2], tile.output.start[2].saturating_sub(halo));
                prop_assert_eq!(tile.input.end(1), (tile.output.end(1) + halo).min(PICTURE[1]));
            }
            Ok(())
        });
    checked.unwrap();
}

#[test]
fn no_block_in_a_box_is_under_half_the_size_unless_the_box_is() {
    let problems = (-50..90_i64, 1..150_i64, 1..40_usize);
    let checked = TestRunner::deterministic().run(&problems, |(first, size, side)| {
        let grid = BlockGrid { bounds: [first, first + size], side, length: 100 };
        let inside = first.clamp(0, 100) as usize..(first + size).clamp(0, 100) as usize;
        let lines = grid.lines(0..100);
        for (pixel, number) in block_numbers(&lines, 0..100).enumerate() {
            let block = grid.block_at(pixel);
            prop_assert_eq!(&block, &(lines[number]..lines[number + 1]));
            prop_assert!(block.contains(&pixel) && block.len() < 2 * side);
            prop_assert!(!inside.contains(&pixel) || 2 * block.len() >= side || block == inside);
        }
        Ok(())
    });
    checked.unwrap();
}

#[test]
fn fills_come_last_and_the_strongest_overlap_sorts_the_rest() {
    let regions = vec![
        square(0.0, 0.0, Effect::Fill([0; 3])),
        square(1.0, 0.0, Effect::Pixelate(Some(30))),
        square(2.0, 0.0, mean(1)),
        square(3.0, 0.0, mean(9)).inverted(),
    ];
    for (overlap, lefts) in
        [(Overlap::Later, [3.0, 1.0, 2.0, 0.0]), (Overlap::Strongest, [2.0, 3.0, 1.0, 0.0])]
    {
        let edit = edit_with(Options { regions: regions.clone(), overlap, ..Options::default() });
        assert_eq!(edit.layers.iter().map(|layer| layer.corner[0]).collect::<Vec<_>>(), lefts);
    }
}

#[test]
fn moving_one_region_of_many_redoes_its_old_place_and_its_new_one() {
    let row = |moved_y: f64| {
        let place = |number: usize| {
            square(number as f64 * 50.0, if number == 7 { moved_y } else { 0.0 }, mean(5))
        };
        edit((0..15).map(place).collect::<Vec<_>>())
    };
    let changes = |last: &Edit, next: &Edit| Changes::new(Some(last), next);
    assert_eq!(
        changes(&row(0.0), &row(300.0)),
        Changes { areas: vec![at(350, 0), at(350, 300)], is_fresh: false, is_window: false }
    );
    assert_eq!(changes(&row(0.0), &row(5.0)).areas, [Block::of(0..45, 350..390)]);
    let again = changes(&row(0.0), &row(0.0));
    assert!(again.is_fresh && again.areas.len() == 15);
}

#[test]
fn regions_that_overlap_in_a_chain_are_one_area() {
    let link = |number: usize| square((number * 7 % 20 * 30) as f64, 0.0, mean(1));
    let chain = edit((0..20).map(link).chain([square(0.0, 40.0, mean(1))]).collect::<Vec<_>>());
    assert_eq!(Changes::new(None, &chain).areas, [Block::of(0..40, 0..610), at(0, 40)]);
}

#[test]
fn a_heap_of_regions_lists_each_fill_once() {
    let pair = [square(0.0, 0.0, mean(1)), square(0.0, 0.0, Effect::Fill([0; 3]))];
    let heap = edit(pair.into_iter().cycle().take(200).collect::<Vec<_>>());
    let budget = TileBudget {
        floats: [1 << 20; 2],
        planes_share_buffer: true,
        ordinary_halo: 0,
        concurrency: 1,
    };
    let graph = run_now(Graph::new(&heap, &[at(0, 0)], budget, Progress::default())).unwrap();
    assert_eq!(graph.tiles.iter().map(|tile| tile.fills.len()).collect::<Vec<_>>(), [100]);
}

#[test]
fn a_new_fill_redoes_the_part_of_a_blur_that_reads_it() {
    let (blur, fill) = (square(0.0, 0.0, mean(15)), square(50.0, 0.0, Effect::Fill([0; 3])));
    let areas = Changes::new(Some(&edit([blur.clone()])), &edit([blur, fill])).areas;
    assert_eq!(areas, [at(50, 0), Block::of(0..40, 35..40)]);
}

#[test]
fn a_tile_holds_only_the_layers_and_the_fills_that_reach_it() {
    let fill = |x| square(x, 100.0, Effect::Fill([0; 3]));
    let edit = edit([square(100.0, 100.0, mean(15)), fill(150.0), fill(400.0)]);
    let budget = TileBudget {
        floats: [1 << 20; 2],
        planes_share_buffer: true,
        ordinary_halo: 0,
        concurrency: 1,
    };
    let graph = run_now(Graph::new(&edit, &[at(100, 100)], budget, Progress::default())).unwrap();
    let [tile] = &graph.tiles[..] else { panic!("the area fits one tile") };
    let [mix] = &tile.mixes[..] else { panic!("one layer reaches it") };
    let Paint::Convolve(op) = &mix.paint else { panic!("the layer is a blur") };
    assert_eq!((tile.input, op.input), (Block::of(85..155, 85..155), Block::of(85..155, 85..155)));
    assert_eq!(
        tile.unpack(op.input, edit.context.shape)
            .fills
            .iter()
            .map(|fill| fill.area)
            .collect::<Vec<_>>(),
        [Block::of(100..140, 150..155)]
    );
}
