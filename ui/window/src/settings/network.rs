//! Network: how Daybook reaches servers that are not on this machine.

use daybook_backends::routes::Field;
use iced::widget::{Column, column};

use super::parts::group;
use super::{Context, Message, Settings};

impl Settings {
    pub(super) fn network<'a>(&'a self, context: Context<'a>) -> Column<'a, Message> {
        let proxy = "An HTTP or HTTPS proxy to use in place of the system's, for agents too. Addresses on this machine bypass it.";
        let certificates = "A PEM file of certificate authorities to trust besides the system's, such as your organisation's.";
        column![
            group("Proxy", proxy).push(self.entry("Address", Field::Proxy, context)),
            group("Certificates", certificates).push(self.entry("CA file", Field::CaFile, context)),
        ]
    }
}
