//! The search for many secrets at once, whole or cut short.
//!
//! Secrets are kept as short pieces in sorted order, so a step of the search costs one look-up, however
//! many and however long they are. An automaton would have to be built anew for each new secret, and
//! cannot tell how much of a secret stands before a cut.

use std::collections::BTreeMap;
use std::ops::Bound::{Excluded, Included, Unbounded};
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::reading::{Reading, essence_of};
use super::vocabulary::is_common_word;

/// Hiding every `1` or `on` would make a message unreadable, and give the value away.
pub const SHORTEST_SEARCHED: usize = 4;

/// From this length on, text is no longer equal to a secret by chance. Letters alone need more.
const DISTINCT: usize = 8;
pub const ALWAYS_DISTINCT: usize = 12;

const PIECE: usize = 32;

const ELLIPSES: [&[u8]; 2] = [b"...", "…".as_bytes()];

#[derive(Default)]
pub struct Index {
    pieces: BTreeMap<Box<[u8]>, Piece>,
    /// How the pieces begin, which rules out nearly every position of a text.
    beginnings: FxHashSet<[u8; SHORTEST_SEARCHED]>,
    /// How the secrets end, for a text that has lost its front.
    endings: FxHashSet<[u8; DISTINCT]>,
}

#[derive(Clone, Copy, PartialEq)]
enum Piece {
    /// The start of a secret of one line. A file starts as many other texts do.
    Opening,
    Other,
}

impl Index {
    pub fn add(&mut self, secret: &str) {
        let essence = essence_of(secret);
        if essence.len() < SHORTEST_SEARCHED || is_common_word(secret.trim_matches([' ', '\n', '"', '\''])) {
            return;
        }
        let is_one_line = !secret.trim().contains('\n');
        for start in (0..essence.len()).step_by(PIECE) {
            // The last piece overlaps the one before, so that it is as distinct as the others.
            let end = essence.len().min(start + PIECE);
            let piece = &essence[end.saturating_sub(PIECE)..end];
            self.beginnings.extend(piece.first_chunk::<SHORTEST_SEARCHED>());
            let kind = self.pieces.entry(piece.into()).or_insert(Piece::Other);
            if start == 0 && is_one_line {
                *kind = Piece::Opening;
            }
        }
        self.endings.extend(essence.last_chunk::<DISTINCT>());
    }

    /// The places in the text that `reading` is of. They may overlap.
    pub fn find(&self, reading: &Reading) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        let mut continues_at = None;
        for (start, beginning) in reading.essence.windows(SHORTEST_SEARCHED).enumerate() {
            if !self.beginnings.contains(beginning) {
                continue;
            }
            let follows_piece = continues_at == Some(start);
            if let Some(part) = self.whole_piece(reading, start) {
                if part.len() == PIECE && continues_at.is_none_or(|next| next <= start) {
                    continues_at = Some(part.end);
                }
                found.push(part);
            }
            found.extend(self.cut_piece(reading, start, follows_piece));
        }
        found.extend(self.ends_after_ellipses(&reading.essence));
        found.into_iter().map(|part| reading.origin(part)).collect()
    }

    /// The longest piece that stands at `start`.
    fn whole_piece(&self, reading: &Reading, start: usize) -> Option<Range<usize>> {
        let mut text = window(reading, start);
        loop {
            // The nearest piece before a text either begins it, or shows how much of it to give up.
            let (piece, _) = self.pieces.range::<[u8], _>((Unbounded, Included(text))).next_back()?;
            let shared = shared_length(piece, text);
            if shared < SHORTEST_SEARCHED {
                return None;
            }
            let part = start..start + shared;
            if shared < piece.len() {
                text = &text[..shared];
            } else if is_distinct(piece) || is_whole_word(reading, &part) {
                return Some(part);
            } else {
                text = &text[..shared - 1];
            }
        }
    }

    /// The front of a piece at `start`, if the text shows that the rest was cut off.
    fn cut_piece(&self, reading: &Reading, start: usize, follows_piece: bool) -> Option<Range<usize>> {
        let text = window(reading, start);
        let before = self.pieces.range::<[u8], _>((Unbounded, Included(text))).next_back();
        let after = self.pieces.range::<[u8], _>((Excluded(text), Unbounded)).next();
        let (piece, kind) = before.into_iter().chain(after).max_by_key(|(piece, _)| shared_length(piece, text))?;
        let shared = shared_length(piece, text);
        let lost = piece.get(shared)?;
        if shared < SHORTEST_SEARCHED {
            return None;
        }
        let part = start..start + shared;
        let rest = reading.after(&part);
        let has_ellipsis = ELLIPSES.iter().any(|ellipsis| rest.starts_with(ellipsis));
        let text_stops = rest.first().is_none_or(|next| b" \n\"'`\\,:;)]".contains(next));
        // A host is no secret for being the start of a secret URL.
        let is_cut_in_word = text_stops && !b"/:.@?".contains(lost);
        let is_cut_opening = *kind == Piece::Opening && is_cut_in_word && is_distinct(&piece[..shared]);
        (follows_piece || has_ellipsis || is_cut_opening).then_some(part)
    }

    /// From each ellipsis to the end of a secret that follows it closely.
    fn ends_after_ellipses(&self, essence: &[u8]) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        let mut after_ellipsis = None;
        for (start, ending) in essence.windows(DISTINCT).enumerate() {
            if ELLIPSES.iter().any(|ellipsis| essence[..start].ends_with(ellipsis)) {
                after_ellipsis = Some(start);
            }
            if let Some(from) = after_ellipsis
                && start - from <= PIECE
                && self.endings.contains(ending)
            {
                found.push(from..start + DISTINCT);
            }
        }
        found
    }
}

fn window(reading: &Reading, start: usize) -> &[u8] {
    &reading.essence[start..reading.essence.len().min(start + PIECE)]
}

fn shared_length(a: &[u8], b: &[u8]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

fn is_distinct(text: &[u8]) -> bool {
    text.len() >= if text.iter().all(u8::is_ascii_alphabetic) { ALWAYS_DISTINCT } else { DISTINCT }
}

fn is_whole_word(reading: &Reading, part: &Range<usize>) -> bool {
    let neighbours = [reading.before(part).last(), reading.after(part).first()];
    !neighbours.into_iter().flatten().any(u8::is_ascii_alphanumeric)
}
