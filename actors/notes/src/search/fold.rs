//! The form in which text is compared: lower case, one Unicode form, Latin letters without their
//! accents, and each run of white space as a single blank.

use std::sync::{LazyLock, OnceLock};

use memchr::memmem::Finder;
use unicode_normalization::char::{canonical_combining_class, decompose_canonical};
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfkc_quick};

/// How much text is folded at a time on the way to an offset.
const STRIDE_BYTES: usize = 256;
/// The width of a vector register on every supported processor.
const BLOCK_BYTES: usize = 16;

pub fn fold(text: &str) -> Vec<u8> {
    let mut folded = Vec::new();
    fold_into(&mut folded, text);
    folded
}

/// Appends the folded text. Folding a text in pieces, cut between clusters, gives the same bytes.
pub fn fold_into(folded: &mut Vec<u8>, text: &str) {
    let start = folded.len();
    folded.reserve(text.len());
    // Most characters are ASCII or fold to themselves, so text is copied in long runs.
    let (mut copied, mut at) = (0, 0);
    while let Some(letter_start) = next_to_look_up(text.as_bytes(), at) {
        let Some(letter) = text[letter_start..].chars().next() else { break };
        at = letter_start + letter.len_utf8();
        match folding(letter) {
            Folding::Same => {}
            Folding::To(other) => {
                copy(folded, &text[copied..letter_start]);
                folded.extend_from_slice(other.as_bytes());
                copied = at;
            }
            // As in Thai or Arabic: marks in their usual order, on a letter that stays as it is.
            Folding::Mark(class)
                if text[copied..letter_start].ends_with(|before| may_precede(before, *class)) => {}
            Folding::Mark(_) | Folding::Joins => {
                let marks_start = text[..letter_start].trim_end_matches(joins).len();
                let start = text.floor_char_boundary(marks_start.saturating_sub(1));
                if start >= copied {
                    copy(folded, &text[copied..start]);
                } else {
                    // The character before was folded alone, and must be done again with its marks.
                    folded.truncate(folded.len() - fold_cluster(&text[start..letter_start]).len());
                }
                at = cluster_end(text, at);
                folded.extend(fold_cluster(&text[start..at]).bytes());
                copied = at;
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

    /// The cluster that was folded into the byte at `offset`.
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

enum Folding {
    Same,
    To(Box<str>),
    /// Stays as it is, but changes places with a mark of a higher combining class before it.
    Mark(u8),
    /// May combine with the character before it.
    Joins,
}

/// Worked out a page of characters at a time, as scripts turn up.
fn folding(letter: char) -> &'static Folding {
    const PAGE_CHARS: usize = 128;
    const PAGE_COUNT: usize = char::MAX as usize / PAGE_CHARS + 1;
    static PAGES: [OnceLock<Box<[Folding; PAGE_CHARS]>>; PAGE_COUNT] =
        [const { OnceLock::new() }; PAGE_COUNT];
    let (page, place) = (letter as usize / PAGE_CHARS, letter as usize % PAGE_CHARS);
    let foldings = PAGES[page].get_or_init(|| {
        let letter_at = |place| char::from_u32((page * PAGE_CHARS + place) as u32);
        Box::new(std::array::from_fn(|place| letter_at(place).map_or(Folding::Same, work_out)))
    });
    &foldings[place]
}

fn work_out(letter: char) -> Folding {
    let first = std::iter::once(letter).nfkd().next().unwrap_or(letter);
    if is_nfkc_quick(std::iter::once(first)) == IsNormalized::Maybe {
        return Folding::Joins;
    }
    let folded = fold_cluster(letter.encode_utf8(&mut [0; 4]));
    match (folded.chars().eq([letter]), canonical_combining_class(first)) {
        (true, 0) => Folding::Same,
        (true, class) => Folding::Mark(class),
        (false, 0) => Folding::To(folded.into()),
        (false, _) => Folding::Joins,
    }
}

fn joins(letter: char) -> bool {
    !letter.is_ascii() && matches!(folding(letter), Folding::Mark(_) | Folding::Joins)
}

fn may_precede(before: char, class: u8) -> bool {
    !before.is_ascii() && !matches!(folding(before), Folding::Mark(earlier) if *earlier > class)
}

fn cluster_end(text: &str, at: usize) -> usize {
    text[at..].find(|letter| !joins(letter)).map_or(text.len(), |length| at + length)
}

/// The definition of folding, for a character and the marks that join it.
pub fn fold_cluster(cluster: &str) -> String {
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

/// Where the next character starts that may not fold to itself, ASCII aside.
fn next_to_look_up(bytes: &[u8], mut at: usize) -> Option<usize> {
    while let Some(block) = bytes[at..].first_chunk() {
        let flags = if block.is_ascii() { 0 } else { look_up_flags(block) };
        if flags != 0 {
            return Some(at + flags.trailing_zeros() as usize / 8);
        }
        at += BLOCK_BYTES;
    }
    bytes[at..].iter().position(|&byte| byte >= 0xc0).map(|rest| at + rest)
}

/// A byte for each place in the block. Kept apart and free of branches, it compiles to vector instructions.
#[inline(never)]
fn look_up_flags(block: &[u8; BLOCK_BYTES + 2]) -> u128 {
    let mut flags = [0; BLOCK_BYTES];
    for (index, flag) in flags.iter_mut().enumerate() {
        *flag = u8::from(needs_look_up(block[index], block[index + 1], block[index + 2]));
    }
    u128::from_le_bytes(std::hint::black_box(flags))
}

/// Whether these bytes start a character outside the large ranges that are known to fold to themselves.
#[inline(always)]
fn needs_look_up(first: u8, second: u8, third: u8) -> bool {
    let within = |byte: u8, low: u8, high: u8| byte.wrapping_sub(low) <= high - low;
    let ideograph_or_hangul = within(first, 0xe4, 0xe9)
        | within(first, 0xeb, 0xec)
        | ((first == 0xea) & (second >= 0xb0))
        | (first == 0xed);
    let small_cyrillic = ((first == 0xd0) & (second >= 0xb0)) | ((first == 0xd1) & (second <= 0x9f));
    let voicing_sign = (second == 0x82) & within(third, 0x99, 0x9f);
    let kana = (first == 0xe3) & within(second, 0x81, 0x83) & !voicing_sign & (third != 0xbf);
    let thai_letter = (first == 0xe0) & (second == 0xb8) & (third <= 0xb7) & (third != 0xb3);
    (first >= 0xc0) & !(ideograph_or_hangul | small_cyrillic | kana | thai_letter)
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
