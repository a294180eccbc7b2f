//! Scripted stand-ins for the world outside the engine.
