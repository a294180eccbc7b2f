//! Design tokens, themes, fonts, icons and small shared widgets.
