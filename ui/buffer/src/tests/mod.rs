mod editing;
mod properties;
