//! The actors and the handle that every interface enters by.
