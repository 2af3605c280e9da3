//! Records in; metrics, tables, charts and pages out.

mod decisions;

pub use decisions::DecisionLog;
