//! Builder's named commands. Most are the Assistant's, with the same keys, for Builder's own conversation.

use crate::command::{Command, InAssistant};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InBuilder {
    Review,
    FocusDraft,
    NextFile,
    Shared(InAssistant),
}

const TABLE: &[(InBuilder, &str)] = {
    use InAssistant::*;
    use InBuilder::Shared;
    &[
        (InBuilder::Review, "Builder: review and install"),
        (InBuilder::FocusDraft, "Builder: go to the draft"),
        (InBuilder::NextFile, "Builder: show the next file"),
        (Shared(NewThread), "Builder: new draft"),
        (Shared(Threads), "Builder: earlier drafts"),
        (Shared(Rename), "Builder: rename the draft"),
        (Shared(Export), "Builder: export the conversation"),
        (Shared(Delete), "Builder: discard the draft"),
        (Shared(FocusTranscript), "Builder: go to the transcript"),
        (Shared(AddContext), "Builder: add context to the prompt"),
        (Shared(AddImage), "Builder: add an image to the prompt"),
        (Shared(RunWith), "Builder: choose a model or an agent"),
        (Shared(AgentModel), "Builder: choose the agent's model"),
        (Shared(Permissions), "Builder: permissions"),
        (Shared(SignIn), "Builder: sign in"),
        (Shared(Reconnect), "Builder: reconnect"),
        (Shared(CancelConnecting), "Builder: cancel connecting"),
        (Shared(Repair), "Builder: repair and reconnect"),
        (Shared(Stop), "Builder: stop"),
        (Shared(ForceStop), "Builder: force stop"),
        (Shared(Unqueue), "Builder: take back the queued prompt"),
        (Shared(Retry), "Builder: retry the last prompt"),
        (Shared(CopyReply), "Builder: copy the last reply"),
        (Shared(OpenLink), "Builder: open a link in the last reply"),
    ]
};

impl InBuilder {
    pub fn all() -> impl Iterator<Item = Self> {
        TABLE.iter().map(|(command, _)| *command)
    }

    pub fn like(command: InAssistant) -> Option<Self> {
        Self::all().find(|own| *own == Self::Shared(command))
    }

    pub fn name(self) -> &'static str {
        TABLE.iter().find(|(command, _)| *command == self).expect("every command has a row").1
    }

    pub fn shortcut(self) -> Option<String> {
        match self {
            Self::Shared(command) => Command::from(command).shortcut(),
            Self::Review | Self::FocusDraft | Self::NextFile => None,
        }
    }
}

impl From<InBuilder> for Command {
    fn from(command: InBuilder) -> Self {
        Self::Builder(command)
    }
}
