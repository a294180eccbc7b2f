//! Finding headings fast enough to do it for every note in a vault, without parsing the rest.

/// Each heading's text, with the byte offset of its line. Frontmatter and fenced code are passed over.
pub fn headings(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let body = daybook_markdown::frontmatter_range(text).end;
    let mut start = body;
    let mut fence: Option<&str> = None;
    let mut paragraph: Option<(usize, &str)> = None;
    line_ends(text, body).filter_map(move |end| {
        let (offset, line) = (start, text[start..end].trim_ascii());
        start = end + 1;
        let above = paragraph.take();
        let marker = *line.as_bytes().first()?;
        let run = line.bytes().take_while(|&byte| byte == marker).count();
        match (fence, marker) {
            (Some(opening), _) if line.starts_with(opening) && run == line.len() => fence = None,
            (Some(_), _) => {}
            (None, b'`' | b'~') if run >= 3 && !line[run..].contains('`') => fence = Some(&line[..run]),
            (None, b'#') if run <= 6 && line[run..].starts_with([' ', '\t']) => {
                let title = line[run..].trim_ascii();
                let unclosed = title.trim_end_matches('#');
                return Some((offset, if unclosed.ends_with(' ') { unclosed.trim_ascii() } else { title }));
            }
            (None, b'=' | b'-') if run == line.len() => return above,
            (None, b'-' | b'*' | b'>' | b'|') => {}
            (None, _) => paragraph = Some((offset, line)),
        }
        None
    })
}

fn line_ends(text: &str, from: usize) -> impl Iterator<Item = usize> {
    memchr::memchr_iter(b'\n', &text.as_bytes()[from..]).map(move |end| from + end).chain([text.len()])
}
