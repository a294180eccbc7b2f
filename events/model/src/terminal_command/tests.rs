use super::*;
use crate::Refusal;
use crate::testing::given;

const ENDED: Fact = Fact::Ended { ending: Ending::SUCCESS };

#[test]
fn the_outcome_is_unknown_from_the_start_until_the_ending_replaces_it() {
    given::<TerminalCommand>([]).when(Command::Start).then([Fact::OutcomeUnknown]);
    given::<TerminalCommand>([Fact::OutcomeUnknown]).when(Command::End(Ending::SUCCESS)).then([ENDED]);
    given::<TerminalCommand>([]).when(Command::End(Ending::SUCCESS)).then_refused(Refusal::NotUnderWay);
}

#[test]
fn a_command_that_may_have_run_is_never_started_again() {
    for history in [vec![Fact::OutcomeUnknown], vec![Fact::OutcomeUnknown, ENDED]] {
        given::<TerminalCommand>(history).when(Command::Start).then_refused(Refusal::AlreadyRun);
    }
    given::<TerminalCommand>([Fact::OutcomeUnknown, Fact::NotStarted])
        .when(Command::Start)
        .then([Fact::OutcomeUnknown]);
}

#[test]
fn hidden_characters_are_named_and_the_rest_is_left_alone() {
    for (text, expected) in [
        ("ls -l 'Caffè 猫'", "ls -l 'Caffè 猫'"),
        ("ls\nrm x\n", "ls⟨LF⟩rm x⟨LF⟩"),
        ("rm x\r\x1b[2Kls\t", "rm x⟨CR⟩⟨ESC⟩[2Kls⟨TAB⟩"),
        ("a\u{202e}b\u{2066}\u{61c}", "a⟨U+202E⟩b⟨U+2066⟩⟨U+061C⟩"),
        ("r\u{200b}m\u{feff}\u{ad}\u{e0041}", "r⟨U+200B⟩m⟨U+FEFF⟩⟨U+00AD⟩⟨U+E0041⟩"),
        ("a\u{a0}#\u{3000}\u{2028}\u{85}", "a⟨U+00A0⟩#⟨U+3000⟩⟨U+2028⟩⟨U+0085⟩"),
        ("\u{3164}\u{2800}\u{fe0f}", "⟨U+3164⟩⟨U+2800⟩⟨U+FE0F⟩"),
        ("⟨LF⟩", "⟨U+27E8⟩LF⟨U+27E9⟩"),
    ] {
        assert_eq!(spell_out(text), expected);
    }
}

#[test]
fn a_command_that_cannot_be_run_or_reviewed_is_refused() {
    assert_eq!(ShellCommand::check(" \n"), Err(InvalidCommand::Empty));
    assert_eq!(ShellCommand::check("ls\0-l"), Err(InvalidCommand::Nul));
    assert_eq!(ShellCommand::check(&"x".repeat(COMMAND_BYTES_MAX + 1)), Err(InvalidCommand::TooLong));
    assert_eq!(ShellCommand::check(&"x".repeat(COMMAND_BYTES_MAX)), Ok(()));
}
