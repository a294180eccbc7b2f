//! Blocks as `read_note_blocks` lists them.

use serde::Serialize;

use crate::limits::{BLOCK_BYTES_MAX, PAGE_BLOCKS_MAX, PAGE_BYTES_MAX};
use crate::note::{Block, Kind, Note};
use crate::snapshots::id::BlockId;
use crate::table::{Table, TableJson};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Page {
    pub blocks: Vec<ListedBlock>,
    /// The cursor of the next page.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ListedBlock {
    pub id: String,
    #[serde(rename = "type")]
    pub kind: &'static str,
    pub text: String,
    pub depth: usize,
    pub parent: Option<String>,
    pub editable: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub level: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub checked: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub language: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub table: Option<TableJson>,
    /// Whether `text` is only the start of a very long block.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub truncated: bool,
}

impl Page {
    pub(crate) fn starting_at(note: &Note, start: BlockId) -> Self {
        let mut blocks = Vec::new();
        let mut bytes = 0;
        for (top, block) in note.blocks.iter().enumerate().skip(start.top) {
            let id = |member| BlockId { top, member, ..start }.to_string();
            let skipped = if top == start.top { start.member } else { 0 };
            for (member, (block, depth, parent)) in block.family().into_iter().enumerate().skip(skipped) {
                let listed = ListedBlock::new(note, block, id(member), depth, parent.map(id));
                bytes += serde_json::to_vec(&listed).map_or(0, |json| json.len() + ",".len());
                if blocks.len() == PAGE_BLOCKS_MAX || (bytes > PAGE_BYTES_MAX && !blocks.is_empty()) {
                    return Self { blocks, next: Some(listed.id) };
                }
                blocks.push(listed);
            }
        }
        Self { blocks, next: None }
    }
}

impl ListedBlock {
    fn new(note: &Note, block: &Block, id: String, depth: usize, parent: Option<String>) -> Self {
        let editable = depth == 0 && block.is_editable(note.text);
        let table =
            (editable && block.kind == Kind::Table).then(|| Table::read(note.source(block))).flatten();
        let mut text = block.text(note.text);
        let truncated = text.len() > BLOCK_BYTES_MAX;
        if truncated {
            text.truncate(text.floor_char_boundary(PAGE_BYTES_MAX));
        }
        Self {
            id,
            kind: block.kind.name(),
            text,
            depth,
            parent,
            editable,
            level: block.kind.level(),
            checked: block.kind.checked(),
            language: block.code.as_ref().map(|code| code.language.clone()),
            table: table.as_ref().map(TableJson::from),
            truncated,
        }
    }
}
