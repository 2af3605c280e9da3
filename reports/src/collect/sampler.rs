//! Time series in bounded memory.
//!
//! Running sums are sampled at even steps, and a bucket is the difference of two samples. So a container costs nothing,
//! and dropping every other sample doubles the step without any loss of accuracy.

use schedlab_engine::{Id, QueueId, Span, Time};

use crate::{Amount, Bucket, Load};

const FIRST_STEP: Span = Span(250);
const MOST_BUCKETS: usize = 256;
/// With very many queues there are fewer buckets.
const MOST_CELLS: usize = 1 << 20;

/// Resource-milliseconds since the start.
#[derive(Clone, Debug, Default)]
pub struct Sample {
    pub capacity: Amount,
    /// By id, as far as the queues existed.
    pub queues: Vec<Load>,
}

#[derive(Clone, Debug, Default)]
pub struct Sampler {
    start: Time,
    step: Span,
    /// The first is at the start.
    samples: Vec<Sample>,
}

impl Sampler {
    pub fn start(&mut self, now: Time) {
        *self = Self { start: now, step: FIRST_STEP, samples: vec![Sample::default()] };
    }

    #[inline]
    fn time_of(&self, sample: usize) -> Time {
        self.start + Span(self.step.0 * sample as u64)
    }

    #[inline]
    pub fn is_due(&self, now: Time) -> bool {
        !self.samples.is_empty() && self.time_of(self.samples.len()) < now
    }

    /// Takes the samples that lie before `now`. Nothing may have changed since the first of them.
    #[cold]
    pub fn catch_up(&mut self, now: Time, queues: usize, read: impl Fn(Time) -> Sample) {
        while self.time_of((MOST_CELLS / queues.max(1)).clamp(2, MOST_BUCKETS)) < now {
            self.samples = self.samples.drain(..).step_by(2).collect();
            self.step.0 *= 2;
        }
        while self.is_due(now) {
            self.samples.push(read(self.time_of(self.samples.len())));
        }
    }

    /// The buckets until `end`, at which the sums were `last`.
    pub fn buckets(&self, end: Time, last: Sample, queues: &[QueueId]) -> Vec<Bucket> {
        let samples = self.samples.iter().enumerate().map(|(index, sample)| (self.time_of(index), sample));
        let samples: Vec<_> = samples.take_while(|&(time, _)| time < end).chain([(end, &last)]).collect();
        let bucket = |&[(start, before), (end, after)]: &[(Time, &Sample); 2]| {
            let mean = |after: Amount, before: Amount| (after - before).mean_over((end - start).0);
            let sum = |sample: &Sample, id: QueueId| sample.queues.get(id.index()).copied().unwrap_or_default();
            let total =
                |sample: &Sample| sample.queues.iter().fold(Load::default(), |sum, &load| sum.zip(load, |a, b| a + b));
            Bucket {
                start,
                end,
                size: mean(after.capacity, before.capacity),
                load: total(after).zip(total(before), mean),
                queues: queues.iter().map(|&id| sum(after, id).zip(sum(before, id), mean)).collect(),
            }
        };
        samples.array_windows().map(bucket).collect()
    }
}
