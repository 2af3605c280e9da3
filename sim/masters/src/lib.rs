//! How apps behave. Each master takes the scheduler's answers and gives asks and tasks.

mod stages;

pub use stages::{Durations, Stage, Stages};
