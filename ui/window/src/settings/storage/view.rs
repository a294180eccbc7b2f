//! The Storage section of Settings.

use daybook_engine::storage::{BACKUP_WARNING, COMPACTION_DAYS, Share, Usage};
use daybook_look::{Icon, Tone, button, label, space, surface};
use daybook_model::words::size;
use iced::widget::{Column, column, row};
use iced::{Element, Fill, Right};

use super::InStorage;
use crate::command::Command;
use crate::panes::slot;
use crate::settings::parts::{flow, group, remark};
use crate::settings::{Context, Message};

const SIZE_WIDTH: f32 = 72.0;

pub fn view(context: Context<'_>) -> Column<'_, Message> {
    let (storage, is_damaged) = (context.storage, !context.overview.damage.is_empty());
    let tool = |words, symbol, command| {
        let press =
            storage.offers(command, is_damaged).then_some(Message::Command(Command::Storage(command)));
        Element::from(button::secondary(words).icon(symbol).on_press_maybe(press))
    };
    let set_aside = storage.usage.iter().flatten().flat_map(|usage| &usage.set_aside);
    let set_aside: Vec<_> = set_aside
        .map(|aside| remark(if aside.holds_keys { Tone::Warning } else { Tone::Muted }, aside.describe()))
        .collect();
    let tools = [
        Some(tool("Compact now", Icon::Shrink, InStorage::Compact)),
        Some(tool("Back up…", Icon::Archive, InStorage::BackUp)),
        Some(tool("Restore…", Icon::ArchiveRestore, InStorage::Restore)),
        is_damaged.then(|| tool("Salvage…", Icon::Wrench, InStorage::Salvage)),
        (!set_aside.is_empty()).then(|| tool("Discard what is set aside…", Icon::Trash2, InStorage::Discard)),
    ];
    let status = match (storage.working, &storage.outcome, &storage.usage) {
        (Some(working), ..) => Some(remark(Tone::Accent, working)),
        (_, Some(Ok(report)), _) => Some(remark(Tone::Success, report)),
        (_, Some(Err(error)), _) => Some(remark(Tone::Danger, error.to_string())),
        (_, _, Some(Ok(usage))) => {
            Some(remark(if usage.freeable.is_some() { Tone::Muted } else { Tone::Warning }, usage.outlook()))
        }
        _ => None,
    };
    let table = match &storage.usage {
        None => label::muted("Measuring…").into(),
        Some(Ok(usage)) => table(usage),
        Some(Err(error)) => remark(Tone::Danger, format!("{error} Open this section again to retry.")),
    };
    let upkeep = format!(
        "What you delete is unreadable at once. Compaction then frees its space, by itself every {COMPACTION_DAYS} \
         days. {BACKUP_WARNING}"
    );
    // The status comes first, since work that was asked for in the palette reports there.
    column![
        group("Compaction and backups", upkeep).push(flow(tools.into_iter().flatten())).push(slot(status)),
        group(
            "Space",
            "What Daybook keeps in its profile. Your notes are in their vault, and are not counted."
        )
        .extend(set_aside)
        .push(surface::card(table).padding(space::MEDIUM)),
    ]
}

fn table(usage: &Usage) -> Element<'_, Message> {
    let line = |Share { name, bytes, kept }: &Share| {
        let words = column![label::body(*name), label::caption(kept.clone())].width(Fill);
        row![words, label::body(size(*bytes)).width(SIZE_WIDTH).align_x(Right)].into()
    };
    let total = row![label::strong("In all").width(Fill), label::strong(size(usage.bytes))];
    Column::with_children(usage.shares.iter().map(line))
        .push(surface::divider())
        .push(total)
        .spacing(space::SMALL)
        .into()
}
