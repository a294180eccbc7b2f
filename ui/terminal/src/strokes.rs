//! Box-drawing and block characters as rectangles, because a font's own leave gaps between cells.

use iced::Rectangle;

use crate::geometry::CELL;

/// For each character from U+2500, its left, right, upper and lower arm: 1 is light, 2 heavy, 3 double.
/// Rounded corners are drawn square. Dashed lines and diagonals have no arms, and are left to the font.
const ARMS: &str = "\
    1100 2200 0011 0022 0000 0000 0000 0000 0000 0000 0000 0000 0101 0201 0102 0202 \
    1001 2001 1002 2002 0110 0210 0120 0220 1010 2010 1020 2020 0111 0211 0121 0112 \
    0122 0221 0212 0222 1011 2011 1021 1012 1022 2021 2012 2022 1101 2101 1201 2201 \
    1102 2102 1202 2202 1110 2110 1210 2210 1120 2120 1220 2220 1111 2111 1211 2211 \
    1121 1112 1122 2121 1221 2112 1212 2221 2212 2122 1222 2222 0000 0000 0000 0000 \
    3300 0033 0301 0103 0303 3001 1003 3003 0310 0130 0330 3010 1030 3030 0311 0133 \
    0333 3011 1033 3033 3301 1103 3303 3310 1130 3330 3311 1133 3333 0101 1001 1010 \
    0110 0000 0000 0000 1000 0010 0100 0001 2000 0020 0200 0002 1200 0012 2100 0021";

/// For each character from U+2596, the quarters it fills: upper left is 1, upper right 2, then 4 and 8.
const QUARTERS: [u8; 10] = [4, 8, 1, 13, 9, 7, 11, 2, 6, 14];

const NONE: u8 = b'0';
const HEAVY: u8 = b'2';
const DOUBLE: u8 = b'3';

/// The parts of a cell that `letter` fills, from the cell's corner. Empty if it is the font's to draw.
pub fn of(letter: char) -> Vec<Rectangle> {
    let eighths = |x: u32, y: u32, width: u32, height: u32| {
        let (across, down) =
            (|n: u32| (CELL.width * n as f32 / 8.0).round(), |n: u32| (CELL.height * n as f32 / 8.0).round());
        Rectangle {
            x: across(x),
            y: down(y),
            width: across(x + width) - across(x),
            height: down(y + height) - down(y),
        }
    };
    let code = u32::from(letter);
    match letter {
        '─'..='╿' => lines(&ARMS.as_bytes()[(code as usize - 0x2500) * 5..][..4]),
        '▀' => vec![eighths(0, 0, 8, 4)],
        '▁'..='█' => vec![eighths(0, 0x2588 - code, 8, code - 0x2580)],
        '▉'..='▏' => vec![eighths(0, 0, 0x2590 - code, 8)],
        '▐' => vec![eighths(4, 0, 4, 8)],
        '░'..='▓' => vec![eighths(0, 0, 8, 8)],
        '▔' => vec![eighths(0, 0, 8, 1)],
        '▕' => vec![eighths(7, 0, 1, 8)],
        '▖'..='▟' => {
            let filled = (0..4).filter(|quarter| QUARTERS[code as usize - 0x2596] >> quarter & 1 == 1);
            filled.map(|quarter| eighths(quarter % 2 * 4, quarter / 2 * 4, 4, 4)).collect()
        }
        _ => Vec::new(),
    }
}

/// How much of the ink the shades let through.
pub fn opacity(letter: char) -> f32 {
    match letter {
        '░' => 0.25,
        '▒' => 0.5,
        '▓' => 0.75,
        _ => 1.0,
    }
}

fn lines(arms: &[u8]) -> Vec<Rectangle> {
    let (across, down) = ([arms[0], arms[1]], [arms[2], arms[3]]);
    let turned = |part: Rectangle| Rectangle { x: part.y, y: part.x, width: part.height, height: part.width };
    let mut parts = along(across, down, CELL.width, CELL.height);
    parts.extend(along(down, across, CELL.height, CELL.width).into_iter().map(turned));
    parts
}

/// The two `arms` of one axis, as if it were horizontal, joined up with the `crossing` ones.
fn along(arms: [u8; 2], crossing: [u8; 2], length: f32, breadth: f32) -> Vec<Rectangle> {
    let (middle, centre) = ((length / 2.0).floor(), (breadth / 2.0).floor());
    let mut parts = Vec::new();
    for (end, arm) in arms.into_iter().enumerate() {
        // Each rail: how far it lies off the centre, its thickness, and how far past the middle it reaches.
        let rail_of_double = |side: usize| match (crossing[side], crossing[1 - side]) {
            (DOUBLE, _) => -1.0,
            (_, DOUBLE) => 1.0,
            _ => 0.0,
        };
        let reach =
            if crossing.contains(&DOUBLE) || (end == 1 && crossing.contains(&HEAVY)) { 1.0 } else { 0.0 };
        let rails = match arm {
            NONE => vec![],
            HEAVY => vec![(-1.0, 2.0, reach)],
            DOUBLE => vec![(-1.0, 1.0, rail_of_double(0)), (1.0, 1.0, rail_of_double(1))],
            _ => vec![(0.0, 1.0, reach)],
        };
        parts.extend(rails.into_iter().map(|(offset, height, reach)| {
            let (x, right) = if end == 0 { (0.0, middle + reach + 1.0) } else { (middle - reach, length) };
            Rectangle { x, y: centre + offset, width: right - x, height }
        }));
    }
    parts
}

#[cfg(test)]
mod tests {
    use iced::Point;

    use super::*;

    /// Which pixels are filled along one edge of a cell.
    fn edge(letter: char, pixel: impl Fn(f32) -> Point) -> Vec<bool> {
        (0..CELL.height as u8)
            .map(|step| of(letter).iter().any(|part| part.contains(pixel(f32::from(step) + 0.5))))
            .collect()
    }

    #[test]
    fn the_lines_of_a_frame_meet_at_the_edges_of_their_cells() {
        for (left, right) in
            [('┌', '─'), ('─', '┤'), ('┏', '┳'), ('╔', '═'), ('╠', '╝'), ('╭', '┬'), ('█', '▌')]
        {
            let leaving = edge(left, |y| Point::new(CELL.width - 0.5, y));
            assert!(
                leaving.contains(&true) && leaving == edge(right, |y| Point::new(0.5, y)),
                "{left}{right}"
            );
        }
        for (upper, lower) in [('┌', '│'), ('┼', '┘'), ('┃', '┗'), ('╦', '║'), ('▄', '▀'), ('▗', '▝')]
        {
            let leaving = edge(upper, |x| Point::new(x, CELL.height - 0.5));
            assert!(
                leaving.contains(&true) && leaving == edge(lower, |x| Point::new(x, 0.5)),
                "{upper}{lower}"
            );
        }
    }

    #[test]
    fn no_character_draws_outside_its_cell() {
        let cell = Rectangle::with_size(CELL);
        assert!(('─'..='▟').flat_map(of).all(|part| cell.union(&part) == cell));
    }
}
