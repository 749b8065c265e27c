//! Runs the recogniser on lines, and decodes its steps (CTC) to words that know their places.

use super::{Line, TextBox, TextModel, Word};
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::detect::network::Runner;
use crate::detect::tile::{Tile, direction};

/// A line is read at this height, in steps of this many samples.
const HEIGHT: usize = 48;
const STEP: usize = 8;
/// A longer line is read in pieces of at most this many steps.
const MOST_STEPS: usize = 512;
/// A line whose letters are on average less sure than this may be upside down, so it is read that way too.
const SURE: f64 = 0.8;

struct Letter {
    letter: char,
    /// The distance of its middle from the line's, in pixels along the text.
    place: f64,
    chance: f64,
}

/// The pixels in each of a line's steps, how many steps it has, and in how many pieces.
fn steps_of(line: &TextBox) -> (f64, usize, usize) {
    let [width, height] = line.size();
    let pixels = STEP as f64 * height / HEIGHT as f64;
    let steps = (width / pixels).ceil().max(2.0) as usize;
    let pieces = steps.div_ceil(MOST_STEPS);
    (pixels, steps.next_multiple_of(pieces), pieces)
}

fn tiles_of(line: &TextBox) -> impl Iterator<Item = Tile> {
    let ((pixels, steps, pieces), way) = (steps_of(line), direction(line.angle));
    (0..pieces).map(move |piece| {
        let along = pixels * steps as f64 * ((piece as f64 + 0.5) / pieces as f64 - 0.5);
        let centre = [0, 1].map(|axis| line.centre()[axis] + along * way[axis]);
        Tile::new(centre, pixels / STEP as f64, line.angle, [STEP * steps / pieces, HEIGHT])
    })
}

async fn letters_in(
    runner: &dyn Runner,
    model: &TextModel,
    lines: &[TextBox],
    progress: Progress<'_>,
) -> Result<Vec<Vec<Letter>>> {
    let tiles = Vec::from_iter(lines.iter().flat_map(tiles_of));
    let outputs = runner.run(&model.recogniser, &tiles, None, progress).await?;
    let mut rest = &outputs.words[..];
    let decode = |line: &TextBox| {
        let (pixels, steps, _) = steps_of(line);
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
    Ok(lines.iter().map(decode).collect())
}

/// Above 0 if the letters are on average sure.
fn sureness(letters: &[Letter]) -> f64 {
    letters.iter().map(|it| it.chance - SURE).sum()
}

/// Gives the lines their words. One that is upside down gets its box turned.
pub async fn read(
    runner: &dyn Runner,
    model: &TextModel,
    lines: &mut [Line],
    progress: Progress<'_>,
) -> Result<()> {
    let boxes = Vec::from_iter(lines.iter().map(|line| line.region));
    let mut all = letters_in(runner, model, &boxes, progress.within(0.0, 0.9)).await?;
    let is_doubtful = |&at: &usize| sureness(&all[at]) <= 0.0 || boxes[at].angle.abs() > 45.0;
    let doubtful = Vec::from_iter((0..lines.len()).filter(is_doubtful));
    let turn = |&at: &usize| TextBox { angle: boxes[at].angle - 180.0, ..boxes[at] };
    let turned = Vec::from_iter(doubtful.iter().map(turn));
    let again = letters_in(runner, model, &turned, progress.within(0.9, 1.0)).await?;
    for ((at, region), letters) in doubtful.into_iter().zip(turned).zip(again) {
        if sureness(&letters) > sureness(&all[at]).max(0.0) {
            (lines[at].region, all[at]) = (region, letters);
        }
    }
    lines
        .iter_mut()
        .zip(all)
        .for_each(|(line, letters)| line.words = words_of(&line.region, &letters));
    Ok(())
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
