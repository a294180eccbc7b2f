//! The form in which text is compared: lower case, one Unicode form, Latin letters without their
//! accents, and each run of white space as a single blank.

use std::sync::{LazyLock, OnceLock};

use memchr::memmem::Finder;
use unicode_normalization::char::{canonical_combining_class, decompose_canonical};
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfkc_quick};

/// How much text is folded at a time on the way to an offset.
const STRIDE_BYTES: usize = 256;

pub fn fold(text: &str) -> Vec<u8> {
    let mut folded = Vec::new();
    fold_into(&mut folded, text);
    folded
}

/// Appends the folded text. Folding a text in pieces, cut between clusters, gives the same bytes.
pub fn fold_into(folded: &mut Vec<u8>, text: &str) {
    let start = folded.len();
    folded.reserve(text.len());
    // Most characters fold to themselves, or are ASCII, so text is copied in long runs.
    let (mut copied, mut at) = (0, 0);
    while let Some(skipped) = first_non_ascii(&text.as_bytes()[at..]) {
        at += skipped;
        let mut letters = text[at..].chars();
        while let Some(letter) = letters.next().filter(|letter| !letter.is_ascii()) {
            let end = at + letter.len_utf8();
            match folding(letter) {
                Folding::Same => at = end,
                Folding::To(other) => {
                    copy(folded, &text[copied..at]);
                    folded.extend(other.encode_utf8(&mut [0; 4]).bytes());
                    (copied, at) = (end, end);
                }
                Folding::InContext => {
                    // The character before may already have been folded, and must be done again.
                    let cluster_start = cluster_start(text, at);
                    if cluster_start >= copied {
                        copy(folded, &text[copied..cluster_start]);
                    } else {
                        folded.truncate(folded.len() - fold_cluster(&text[cluster_start..at]).len());
                    }
                    let cluster_end = cluster_end(text, end);
                    folded.extend(fold_cluster(&text[cluster_start..cluster_end]).bytes());
                    (copied, at) = (cluster_end, cluster_end);
                    letters = text[at..].chars();
                }
            }
        }
    }
    copy(folded, &text[copied..]);
    squeeze_blanks(folded, start.saturating_sub(1));
}

/// Turns offsets in the folded text, given in rising order, into offsets in the text itself.
pub struct Unfolder<'a> {
    text: &'a str,
    at: usize,
    folded: Vec<u8>,
}

impl<'a> Unfolder<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0, folded: Vec::new() }
    }

    /// The start of the cluster that was folded into the byte at `offset`.
    pub fn cluster_at(&mut self, offset: usize) -> std::ops::Range<usize> {
        let mut end = self.at;
        for stride in [STRIDE_BYTES, 1] {
            while self.at < self.text.len() {
                end = cluster_end(self.text, self.text.ceil_char_boundary(self.at + stride));
                let length = self.folded.len();
                fold_into(&mut self.folded, &self.text[self.at..end]);
                if self.folded.len() > offset {
                    self.folded.truncate(length);
                    break;
                }
                self.at = end;
            }
        }
        self.at..end
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Folding {
    Same,
    To(char),
    /// It may join the character before it, or become several.
    InContext,
}

/// Worked out a page of 256 characters at a time, as scripts turn up.
fn folding(letter: char) -> Folding {
    const PAGE_COUNT: usize = (char::MAX as usize >> 8) + 1;
    static PAGES: [OnceLock<Box<[Folding; 256]>>; PAGE_COUNT] = [const { OnceLock::new() }; PAGE_COUNT];
    let code = letter as usize;
    let page = PAGES[code >> 8].get_or_init(|| {
        let letter_at = |index: usize| char::from_u32((code & !0xff | index) as u32);
        Box::new(std::array::from_fn(|index| letter_at(index).map_or(Folding::Same, work_out)))
    });
    page[code & 0xff]
}

fn work_out(letter: char) -> Folding {
    if joins(letter) {
        return Folding::InContext;
    }
    let folded = fold_cluster(letter.encode_utf8(&mut [0; 4]));
    match folded.parse() {
        Ok(same) if same == letter => Folding::Same,
        Ok(other) => Folding::To(other),
        Err(_) => Folding::InContext,
    }
}

/// Whether normalising could combine this character with the one before it, or reorder the two.
/// Marks that do neither to ordinary text, such as Thai tone marks, stand alone and stay fast.
fn joins(letter: char) -> bool {
    let first = std::iter::once(letter).nfkd().next().unwrap_or(letter);
    is_nfkc_quick(std::iter::once(first)) == IsNormalized::Maybe
        || (canonical_combining_class(first) != 0 && !('\u{900}'..'\u{f00}').contains(&first))
}

fn joins_quickly(letter: char) -> bool {
    !letter.is_ascii() && folding(letter) == Folding::InContext && joins(letter)
}

fn cluster_start(text: &str, at: usize) -> usize {
    if text[at..].starts_with(joins_quickly) { text.floor_char_boundary(at.saturating_sub(1)) } else { at }
}

fn cluster_end(text: &str, at: usize) -> usize {
    text[at..].find(|letter| !joins_quickly(letter)).map_or(text.len(), |length| at + length)
}

/// The definition of folding, for a character and the marks that join it.
fn fold_cluster(cluster: &str) -> String {
    let mut folded = String::new();
    let mut after_latin = false;
    // Going through upper case makes `ß` and `ss`, and both Greek sigmas, alike.
    let lowered =
        cluster.nfkc().flat_map(char::to_lowercase).flat_map(char::to_uppercase).flat_map(char::to_lowercase);
    for letter in lowered {
        let mut base = None;
        decompose_canonical(letter, |part| _ = base.get_or_insert(part));
        match (letter, base.filter(char::is_ascii_alphabetic)) {
            (_, Some(latin)) => {
                folded.push(latin);
                after_latin = true;
            }
            ('\u{300}'..='\u{36f}', _) if after_latin => {}
            // A soft hyphen, a zero-width space and a byte-order mark are invisible.
            ('\u{ad}' | '\u{200b}' | '\u{feff}', _) => {}
            ('‘' | '’', _) => folded.push('\''),
            _ if letter.is_whitespace() || letter < ' ' => folded.push(' '),
            _ => folded.push(letter),
        }
    }
    folded
}

/// Copies text whose other characters fold to themselves, folding its ASCII.
fn copy(folded: &mut Vec<u8>, text: &str) {
    folded.extend(text.bytes().map(|byte| byte.to_ascii_lowercase().max(b' ')));
}

fn first_non_ascii(bytes: &[u8]) -> Option<usize> {
    let (words, _) = bytes.as_chunks::<8>();
    let plain =
        8 * words.iter().take_while(|word| u64::from_ne_bytes(**word) & 0x8080_8080_8080_8080 == 0).count();
    bytes[plain..].iter().position(|byte| !byte.is_ascii()).map(|rest| plain + rest)
}

fn squeeze_blanks(folded: &mut Vec<u8>, from: usize) {
    static TWO_BLANKS: LazyLock<Finder> = LazyLock::new(|| Finder::new("  "));
    let (mut read, mut written) = (from, from);
    while read < folded.len() {
        let kept = TWO_BLANKS.find(&folded[read..]).map_or(folded.len() - read, |before| before + 1);
        folded.copy_within(read..read + kept, written);
        written += kept;
        read += kept;
        read += folded[read..].iter().take_while(|&&byte| byte == b' ').count();
    }
    folded.truncate(written);
}
