//! A run of JSON objects, one a line or pretty-printed.

use std::{io::Read, marker::PhantomData};

use serde::de::DeserializeOwned;
use serde_json::Deserializer;

use crate::{
    Error, limits,
    source::{Source, Text},
};

const WINDOW_BYTES: usize = 1 << 16;

/// Yields each object with the line on which it starts.
///
/// It parses from a window on the file, since serde_json is several times faster on a slice than on a reader.
pub struct Objects<T> {
    source: Source,
    text: Text,
    window: Vec<u8>,
    position: usize,
    line: u64,
    object: PhantomData<fn() -> T>,
}

impl<T: DeserializeOwned> Objects<T> {
    pub fn open(source: &Source) -> Result<Self, Error> {
        let (source, text) = (source.clone(), source.open()?);
        Ok(Self { source, text, window: Vec::new(), position: 0, line: 1, object: PhantomData })
    }

    fn rest(&self) -> &[u8] {
        &self.window[self.position..]
    }

    fn advance(&mut self, bytes: usize) {
        self.line += self.rest()[..bytes].iter().filter(|&&byte| byte == b'\n').count() as u64;
        self.position += bytes;
    }

    /// Doubles the rest at least, so that retrying a large object takes linear time. False at the end of the file.
    fn refill(&mut self) -> Result<bool, Error> {
        self.window.drain(..std::mem::take(&mut self.position));
        let held = self.window.len();
        if held >= limits::OBJECT_BYTES {
            let cause = format!("this object is larger than the limit of {} MiB", limits::OBJECT_BYTES >> 20);
            return Err(self.source.error(self.line, cause));
        }
        let wanted = held.max(WINDOW_BYTES).min(limits::OBJECT_BYTES - held);
        self.window.reserve_exact(wanted);
        let read = self.text.by_ref().take(wanted as u64).read_to_end(&mut self.window);
        Ok(read.map_err(|cause| self.source.error(self.line, cause))? > 0)
    }

    fn read(&mut self) -> Result<Option<(u64, T)>, Error> {
        loop {
            // With brackets and commas as space, an array of objects reads like a run of them.
            self.advance(self.rest().iter().take_while(|byte| b" \t\r\n[,]".contains(byte)).count());
            let mut objects = Deserializer::from_slice(self.rest()).into_iter();
            match objects.next() {
                Some(Ok(object)) => {
                    let line = self.line;
                    self.advance(objects.byte_offset());
                    return Ok(Some((line, object)));
                }
                Some(Err(error)) if !error.is_eof() || !self.refill()? => return Err(self.explain(&error)),
                None if !self.refill()? => return Ok(None),
                _ => {}
            }
        }
    }

    /// Parses again to learn the field, because tracking it all along would slow down good files.
    fn explain(&self, error: &serde_json::Error) -> Error {
        if error.is_eof() {
            return self.source.error(self.line, "the file ends within this object");
        }
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        let tracked = serde_path_to_error::deserialize::<_, T>(&mut Deserializer::from_slice(self.rest()));
        let cause = match tracked.err().map(|error| error.path().to_string()) {
            _ if error.is_syntax() => format!("not valid JSON at column {}: {cause}", error.column()),
            Some(field) if field != "." => format!("{field}: {cause}"),
            _ => cause.into(),
        };
        self.source.error(self.line + error.line().saturating_sub(1) as u64, cause)
    }
}

impl<T: DeserializeOwned> Iterator for Objects<T> {
    type Item = Result<(u64, T), Error>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().transpose()
    }
}
