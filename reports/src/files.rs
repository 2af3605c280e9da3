//! The files of a report. The caller opens them, and so decides where they go and when they appear.

use std::io::{self, BufWriter, Write};

use rayon::prelude::*;

use crate::{Report, Summary, show, tables};

type WriteFile = fn(&Report, &mut dyn Write) -> io::Result<()>;

const FILES: [(&str, WriteFile); 7] = [
    ("apps.csv", tables::apps),
    ("queues.csv", tables::queues),
    ("users.csv", tables::users),
    ("timeline.csv", tables::timeline),
    ("queue-timeline.csv", tables::queue_timeline),
    ("summary.json", |report, out| report.summary.write_json(out)),
    ("report.html", show::write_html),
];

impl Report {
    pub fn file_names() -> impl Iterator<Item = &'static str> {
        FILES.into_iter().map(|(name, _)| name)
    }

    /// Writes all files at once. `files` has a writer for each of [`Self::file_names`]; they need no buffers.
    pub fn write_files(&self, files: &mut [impl Write + Send]) -> io::Result<()> {
        files.par_iter_mut().zip_eq(FILES).try_for_each(|(file, (_, write))| {
            let mut out = BufWriter::new(file);
            write(self, &mut out)?;
            out.flush()
        })
    }
}

impl Summary {
    pub fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        serde_json::to_writer_pretty(&mut *out, self)?;
        writeln!(out)
    }
}
