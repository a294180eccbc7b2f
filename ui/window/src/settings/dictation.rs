//! Dictation: what speech does, and what recognises it.

use daybook_engine::speech::Model;
use daybook_engine::{DictationChange as Change, DictationSettings};
use daybook_look::{Icon, Tone, button, choice, field, space};
use daybook_model::voice::{CleanUp, Mode};
use daybook_model::words;
use iced::widget::{Column, column, row};
use iced::{Center, Element};

use super::parts::{flow, group, indented, named, remark};
use super::{Context, Message};
use crate::command::Command;
use crate::panes::slot;
use crate::voice::{self, InVoice, Listing, Setup, SetupMessage};

const MODES: [(Mode, &str); 2] = [
    (Mode::QuickDictation, "Everything you say becomes text at the caret, in a prompt or a note."),
    (
        Mode::VoiceControl,
        "Say “agent …” to send a request, “terminal …” to type a command without running it, or the name of \
         a command. In a prompt, it only drafts what follows those words.",
    ),
];
const CLEAN_UPS: [(CleanUp, &str); 2] = [
    (CleanUp::Verbatim, "Every word, as it was recognised."),
    (CleanUp::LightEdit, "Drops “um”, “uh” and stutters such as “the the”. It never rewords."),
];

pub fn view(context: Context<'_>) -> Column<'_, Message> {
    let (saved, setup) = (context.overview.settings.dictation(), context.dictation);
    let [toggle, hold] = [InVoice::Toggle, InVoice::Start(Mode::QuickDictation)]
        .map(|command| Command::Voice(command).shortcut().unwrap_or_default());
    let keys = format!("{toggle} starts and finishes it. Holding {hold} is always Quick Dictation.");
    let modes = MODES
        .map(|(mode, about)| choice::card(mode.label(), about, mode == saved.mode, pick(Change::Mode(mode))));
    let clean_ups = CLEAN_UPS.map(|(clean_up, about)| {
        choice::card(clean_up.label(), about, clean_up == saved.clean_up, pick(Change::CleanUp(clean_up)))
    });
    let no_microphone = setup.microphones.as_ref().is_some_and(Vec::is_empty).then(|| {
        indented(remark(Tone::Warning, "No microphone was found. Connect one, and open this section again."))
    });
    let switch = [("Off", false), ("On", true)]
        .map(|(name, is_on)| choice::pill(name, is_on == saved.cloud, pick(Change::Cloud(is_on))));
    let cloud = "When this is on, your speech is sent to OpenAI with your OpenAI key, in place of the model above. \
                 Silence is never sent. It does not change which assistant answers.";
    column![
        group("Mode", keys).push(Column::with_children(modes).spacing(space::SMALL)),
        group("Clean-up", "Done on this machine.")
            .push(Column::with_children(clean_ups).spacing(space::SMALL)),
        group("Listening", "Sound is never stored.")
            .push(named("Microphone", chooser(setup, Listing::Microphones, saved.microphone.as_deref())))
            .push(no_microphone)
            .push(named("Language", chooser(setup, Listing::Languages, saved.language.as_deref()))),
        model(setup, &saved),
        group("Cloud voice features", cloud).push(flow(switch)),
    ]
}

fn model<'a>(setup: &'a Setup, saved: &DictationSettings) -> Column<'a, Message> {
    let models = Model::ALL.map(|model| {
        let name = format!("{} · {}", model.label(), words::size(model.bytes()));
        choice::pill(name, saved.folder.is_none() && model == saved.model, pick(Change::Model(model)))
    });
    let offer = setup.offer(saved.model);
    let state = setup.downloaded.as_ref().filter(|_| saved.folder.is_none()).map(|downloaded| {
        let (said, act) = if downloaded.contains(&saved.model) {
            let remove = button::ghost("Remove").on_press(ask(SetupMessage::Remove(saved.model)));
            (remark(Tone::Success, "Downloaded."), remove)
        } else {
            let download = (!setup.is_downloading()).then(|| ask(SetupMessage::Download(saved.model)));
            let words = format!("Not downloaded: {} from {}.", offer.size(), offer.host);
            (remark(Tone::Muted, words), button::secondary("Download").on_press_maybe(download))
        };
        flow([said, act.into()])
    });
    let current = saved.folder.as_ref().map(|folder| folder.display().to_string()).unwrap_or_default();
    let save =
        setup.folder.clone().filter(|typed| *typed != current).and_then(|typed| pick(Change::Folder(typed)));
    let input = field::input("Or a Whisper model that you have", setup.folder.as_ref().unwrap_or(&current))
        .on_input(|typed| ask(SetupMessage::FolderTyped(typed)))
        .on_submit_maybe(save.clone());
    let folder = row![
        input,
        save.map(|save| button::primary("Save").on_press(save)),
        button::icon(Icon::FolderOpen, "Choose a folder").on_press(ask(SetupMessage::Browse)),
    ];
    let about = "It runs on this machine, and is in memory only while you dictate. A larger one is more exact, and slower.";
    group("Speech model", about)
        .push(column![flow(models), slot(state)].spacing(space::SMALL))
        .push(named("Folder", folder.spacing(space::SMALL).align_y(Center)))
        .push(setup.problem.as_ref().map(|problem| indented(remark(Tone::Danger, problem))))
}

/// A saved choice that is no longer there shows as that, and is never swapped.
fn chooser<'a>(setup: &'a Setup, listing: Listing, chosen: Option<&str>) -> Element<'a, Message> {
    let name = match chosen.map(|id| (id, setup.entries(listing).into_iter().find(|(other, _)| *other == id)))
    {
        None => listing.unset().to_owned(),
        Some((_, Some((_, name)))) => name.to_owned(),
        Some((id, None)) => format!("{id} (not found)"),
    };
    let open = ask(SetupMessage::Choose(listing));
    button::secondary(name).icon(Icon::ChevronsUpDown).id(listing.id()).on_press(open).into()
}

fn pick(change: Change) -> Option<Message> {
    Some(ask(SetupMessage::Change(change)))
}

fn ask(message: SetupMessage) -> Message {
    Message::Voice(voice::Message::Setup(message))
}
