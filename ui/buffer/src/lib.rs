//! Text, selection and undo for the editor, free of any toolkit.
