//! The schedulers: Hadoop's, and the research policies. All are written on the engine's public API alone.

pub mod capacity;
pub mod fair;
pub mod fcfs;
pub mod fifo;
mod registry;
pub mod yarn;

pub use registry::{Registration, Registry, Setup};
