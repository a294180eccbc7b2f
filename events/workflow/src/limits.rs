//! Each is far above real use.

pub const STEPS_MAX: usize = 200;
/// For a workflow's name, and a step's name and ID.
pub const NAME_CHARACTERS_MAX: usize = 200;
pub const FIELD_CHARACTERS_MAX: usize = 50_000;
/// For a workflow file, and for a stored draft.
pub const FILE_BYTES_MAX: usize = 2 * 1024 * 1024;
