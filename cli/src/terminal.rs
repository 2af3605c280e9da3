//! Messages for the user, on standard error.

use std::{
    fmt::Display,
    io::{self, Write},
};

use schedlab_reports::printable;
use schedlab_scenarios::Finding;

pub fn tell(kind: &str, message: impl Display) {
    // If standard error is closed, there is nowhere to say so.
    let _ = writeln!(io::stderr(), "{kind}: {}", printable(&message.to_string()));
}

pub fn tell_findings(findings: &[Finding]) {
    findings.iter().for_each(|finding| tell(if finding.is_warning { "warning" } else { "note" }, finding));
}
