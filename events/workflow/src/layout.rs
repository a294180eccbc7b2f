//! Tidy layout: steps flow from left to right, each column centred on the same line.

use crate::{Point, Workflow};

/// From one step's corner to the next one's.
pub const COLUMN_PITCH: i32 = 260;
pub const ROW_PITCH: i32 = 130;

impl Workflow {
    pub fn tidy(&mut self) {
        let upstream = self.upstream();
        let mut depths = vec![0; self.steps.len()];
        for step in self.order() {
            depths[step] = upstream[step].iter().map(|&before| depths[before] + 1).max().unwrap_or(0);
        }
        let mut columns = vec![Vec::new(); depths.iter().max().map_or(0, |deepest| deepest + 1)];
        depths.iter().enumerate().for_each(|(step, &depth)| columns[depth].push(step));
        let tallest = columns.iter().map(Vec::len).max().unwrap_or(0);

        for (mut column, x) in columns.into_iter().zip((0..).step_by(COLUMN_PITCH as usize)) {
            // Facing the middle of what leads into it keeps most connections from crossing.
            column.sort_by_key(|&step| {
                let heights = upstream[step].iter().map(|&before| i64::from(self.steps[before].position.y));
                heights.sum::<i64>().checked_div(upstream[step].len() as i64)
            });
            let top = (tallest - column.len()) as i32 * ROW_PITCH / 2;
            for (step, y) in column.into_iter().zip((top..).step_by(ROW_PITCH as usize)) {
                self.steps[step].position = Point { x, y };
            }
        }
    }
}
