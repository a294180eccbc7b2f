//! Pure folds from events to what a screen or report shows.
