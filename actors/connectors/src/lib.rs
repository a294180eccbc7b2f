//! What Daybook uses of the operating system.
