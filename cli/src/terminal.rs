//! Messages for the user, on standard error.

use std::{
    fmt::Display,
    io::{self, Write},
};

use schedlab_scenarios::Finding;

/// The text with control characters spelt out, so that a name in a file cannot steer the terminal.
pub fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { c.escape_default().to_string() } else { c.to_string() }).collect()
}

pub fn tell(kind: &str, message: impl Display) {
    // If standard error is closed, there is nowhere to say so.
    let _ = writeln!(io::stderr(), "{kind}: {}", printable(&message.to_string()));
}

pub fn tell_findings(findings: &[Finding]) {
    findings.iter().for_each(|finding| tell(if finding.is_warning { "warning" } else { "note" }, finding));
}
