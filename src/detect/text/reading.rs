//! Runs the recogniser on lines, and decodes its steps (CTC) to words that know their places.

use super::cores::Place;
use super::line::{Line, Word};
use super::text_box::TextBox;
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::detect::network::{Network, Runner};
use crate::detect::tile::{Tile, direction};

/// A line is read at this height, in steps of this many samples.
const HEIGHT: usize = 48;
const STEP: usize = 8;
/// The steps along a stretch of line as long as it is high. In proportion there would be 6. Narrower text takes
/// less time, but in a narrow font two letters then share a step.
const NARROW: f64 = 4.3;
const WIDE: f64 = 6.0;
/// A longer line is read in pieces of at most this many steps.
const MOST_STEPS: usize = 512;
/// A line whose letters are on average less sure than the first is read again, wide. Under the second it may be
/// upside down, so it is read that way too.
const CLEAR: f64 = 0.9;
const SURE: f64 = 0.8;

pub struct TextModel {
    pub detector: Network,
    pub recogniser: Network,
    /// The letter of each of the recogniser's outputs but the first, which stands for none.
    pub alphabet: Vec<char>,
}

struct Letter {
    letter: char,
    /// The distance of its middle from the line's, in pixels along the text.
    place: f64,
    chance: f64,
}

/// One way to read a line.
struct Reading {
    /// The line's number, and whether it is taken to be upside down.
    line: usize,
    is_turned: bool,
    /// The pixels in a step, and the steps in all of the line's tiles.
    pixels: f64,
    steps: usize,
    tiles: Vec<Tile>,
}

impl Reading {
    fn new(line: usize, ink: &TextBox, is_turned: bool, steps_per_height: f64) -> Self {
        let ([width, height], angle) = (ink.size(), ink.angle - 180.0 * f64::from(is_turned));
        let (pixels, way) = (height / steps_per_height, direction(angle));
        let steps = (width / pixels).ceil().max(2.0) as usize;
        let (pieces, [across, down]) =
            (steps.div_ceil(MOST_STEPS), [pixels / STEP as f64, height / HEIGHT as f64]);
        let each = steps.div_ceil(pieces);
        let tile = |piece: usize| {
            let along = pixels * each as f64 * (piece as f64 + 0.5 - pieces as f64 / 2.0);
            let centre = [0, 1].map(|axis| ink.centre()[axis] + along * way[axis]);
            Tile::new(centre, across, angle, [STEP * each, HEIGHT]).stretched(down / across)
        };
        Self {
            line,
            is_turned,
            pixels,
            steps: pieces * each,
            tiles: (0..pieces).map(tile).collect(),
        }
    }
}

async fn letters_in(
    runner: &dyn Runner,
    model: &TextModel,
    readings: &[Reading],
    progress: Progress<'_>,
) -> Result<Vec<Vec<Letter>>> {
    let tiles = Vec::from_iter(readings.iter().flat_map(|it| &it.tiles).copied());
    let outputs = runner.run(&model.recogniser, &tiles, None, progress).await?;
    let mut rest = &outputs.words[..];
    let decode = |&Reading { pixels, steps, .. }: &Reading| {
        let (own, mut letters) = (rest.split_off(..steps).expect("it has each line"), Vec::new());
        let mut first = 0;
        for run in own.chunk_by(|a, b| *a as u16 == *b as u16) {
            let place = pixels * (first as f64 + (run.len() as f64 - steps as f64) / 2.0);
            let letter = model.alphabet.get(usize::from(run[0] as u16).wrapping_sub(1));
            letters.extend(letter.map(|&letter| Letter {
                letter,
                place,
                chance: f64::from(run[0] >> 16) / 255.0,
            }));
            first += run.len();
        }
        letters
    };
    Ok(readings.iter().map(decode).collect())
}

/// Above 0 if the letters are on average surer than `level`.
fn sureness(letters: &[Letter], level: f64) -> f64 {
    letters.iter().map(|it| it.chance - level).sum()
}

/// The lines at these places. One that is upside down gets its box turned, and a doubtful one with fewer than
/// two sure letters is left out.
pub async fn read(
    runner: &dyn Runner,
    model: &TextModel,
    places: &[Place],
    progress: Progress<'_>,
) -> Result<Vec<Line>> {
    let first = Vec::from_iter(
        places.iter().enumerate().map(|(line, it)| Reading::new(line, &it.ink, false, NARROW)),
    );
    let mut all = letters_in(runner, model, &first, progress.within(0.0, 0.9)).await?;
    let mut second = Vec::new();
    for (line, (Place { ink, .. }, letters)) in places.iter().zip(&all).enumerate() {
        second
            .extend((sureness(letters, CLEAR) < 0.0).then(|| Reading::new(line, ink, false, WIDE)));
        let may_be_turned = sureness(letters, SURE) <= 0.0 || ink.angle.abs() > 45.0;
        second.extend(may_be_turned.then(|| Reading::new(line, ink, true, NARROW)));
    }
    let (again, mut boxes) = (
        letters_in(runner, model, &second, progress.within(0.9, 1.0)).await?,
        Vec::from_iter(places.iter().map(|it| it.cover)),
    );
    for (Reading { line, is_turned, .. }, letters) in second.into_iter().zip(again) {
        let to_beat = sureness(&all[line], SURE).max(if is_turned { 0.0 } else { f64::MIN });
        if sureness(&letters, SURE) > to_beat {
            boxes[line].angle -= 180.0 * f64::from(is_turned);
            all[line] = letters;
        }
    }
    let line = |((place, region), letters): ((&Place, TextBox), Vec<Letter>)| {
        let sure = letters.iter().filter(|it| it.letter.is_alphanumeric() && it.chance > SURE);
        (!place.is_doubtful(runner.size()) || sure.count() >= 2)
            .then(|| Line { words: words_of(&region, &letters), region })
    };
    Ok(places.iter().zip(boxes).zip(all).filter_map(line).collect())
}

/// How many of a word's letters are a label with its `=` or `:`, before a value.
fn label_length(word: &[Letter]) -> usize {
    let is_in_name = |it: &&Letter| it.letter.is_alphabetic() || "_-\"'".contains(it.letter);
    let name = word.iter().take_while(is_in_name).count();
    let is_hexadecimal = word[..name].iter().all(|it| it.letter.is_ascii_hexdigit());
    match &word[name..] {
        [sign, next, _, _, ..] if "=:".contains(sign.letter) && !"=:/".contains(next.letter) => {
            usize::from(!is_hexadecimal && name <= 32) * (name + 1)
        }
        _ => 0,
    }
}

fn words_of(line: &TextBox, letters: &[Letter]) -> Vec<Word> {
    let mut parts = Vec::new();
    for word in letters.split(|it| it.letter == ' ') {
        let (label, value) = word.split_at(label_length(word));
        parts.extend(
            [(label, true), (value, label.is_empty())].into_iter().filter(|it| !it.0.is_empty()),
        );
    }
    let [length, height] = line.size().map(|it| it / 2.0);
    // Two words meet in the middle of their space. A value begins in its label's last letter.
    let start = |at: usize| match parts.get(at) {
        _ if at == 0 => -length,
        None => length,
        Some((own, follows_space)) => {
            let before = parts[at - 1].0.last().map_or(0.0, |it| it.place);
            if *follows_space { (before + own[0].place) / 2.0 } else { before }
        }
    };
    let word = |(at, &(own, follows_space)): (usize, &(&[Letter], bool))| {
        let along = [start(at), start(at + 1).max(start(at) + 1.0)];
        Word {
            region: TextBox::spanning(line.centre(), line.angle, [along, [-height, height]]),
            text: own.iter().map(|it| it.letter).collect(),
            is_secret: false,
            follows_space: follows_space && at > 0,
        }
    };
    parts.iter().enumerate().map(word).collect()
}
