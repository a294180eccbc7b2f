//! Features, tested through the engine and the built program.
