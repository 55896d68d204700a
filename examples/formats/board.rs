//! A square board of sliding tiles, as textbooks and judges write it.

use crate::support::{Outcome, Span, bad_input, input};

const BLANKS: &str = "_xX.*-";

/// The tiles, row by row and with 0 for the blank, of a board from 3 to `largest` tiles wide.
pub fn read(arguments: Option<String>, largest: usize) -> Outcome<Vec<u8>> {
    let most = largest * largest;
    let text = input::text_or_file(arguments, "the tiles", most)?;
    let words: Vec<Span> = Span::new(&text)
        .uncommented()
        .flat_map(|line| line.text.split(['/', '|']).map(move |text| Span { text, ..line }))
        .flat_map(Span::fields)
        .collect();
    let is_blank = |word: &Span| word.text.chars().all(|c| BLANKS.contains(c));
    let tile = |word: &Span| if is_blank(word) { Ok(0) } else { word.number() };
    let Some((side, tiles)) = (3..=largest).find_map(|side| Some((side, tiles(&words, side)?)))
    else {
        let count = words.iter().map(tile).collect::<Outcome<Vec<_>>>()?.len();
        return bad_input(format!("expected {most} numbers, or a smaller square, but got {count}"));
    };
    let rows = tiles.chunk_by(|a, b| a.line == b.line);
    let is_list = [1, tiles.len()].contains(&rows.clone().count());
    if let Some(row) = rows.clone().find(|row| !is_list && row.len() != side) {
        let count = row.len();
        return Err(row[0].fault(format_args!("begins a row of {count}; give {side} tiles a line")));
    }
    let (mut board, cells) = (Vec::new(), tiles.len() as u32);
    for word in &tiles {
        // Some count the blank as the last tile.
        let (number, last) = (tile(word)?, cells - 1);
        if number > cells || board.contains(&((number % cells) as u8)) {
            return Err(word.fault(format_args!("does not fit: give each of 0 to {last} once")));
        }
        board.push((number % cells) as u8);
    }
    Ok(board)
}

/// A word for each tile, if `words` fill a board of this side, perhaps after `3`, `3 3` or `3x3`.
fn tiles<'a>(words: &[Span<'a>], side: usize) -> Option<Vec<Span<'a>>> {
    let is_size = |word: &Span| word.text.split(['x', 'X', '×']).all(|it| it.parse() == Ok(side));
    (0..=words.iter().take(2).take_while(|word| is_size(word)).count()).find_map(|skipped| {
        let words = &words[skipped..];
        // A 3x3 board has one character a tile, so it may be written `123456780` or `123 456 780`.
        let is_packed = words.iter().all(|word| word.text.len() * words.len() == 9);
        let split = |&Span { text, line }: &Span<'a>| {
            text.split_inclusive(move |_| is_packed).map(move |text| Span { text, line })
        };
        Some(words.iter().flat_map(split).collect::<Vec<_>>()).filter(|it| it.len() == side * side)
    })
}
