//! Which apps are starved, and of how much.
//!
//! Hadoop checks every leaf at every update. A check of a leaf that has not changed would only note the time, so that is
//! done when the leaf is next looked at, and timers stand in for the timeouts.

use std::cmp::Ordering;

use schedlab_engine::{AppId, Cluster, Context, QueueId, Resources, Span, Time, Timer};

use super::{less, victims::Round};
use crate::{
    fair::{
        Fair,
        order::{Member, Seat},
        timers::{RECHECK_APP, RECHECK_LEAF},
    },
    yarn::{JavaHeap, arithmetic::scale},
};

/// An attempt's part in preemption. Quirk: the amounts stay as they are until a check comes to the app again.
#[derive(Clone, Debug, Default)]
pub struct Starvation {
    pub of_share: Resources,
    pub of_minimum: Resources,
    /// Its containers that are marked to be killed.
    pub marked: Resources,
    pub may_lose_master: bool,
    at_share: Time,
    next_check: Time,
    is_queued: bool,
}

impl Starvation {
    pub fn new(now: Time, may_lose_master: bool) -> Self {
        Self { at_share: now, may_lose_master, ..Self::default() }
    }

    pub fn total(&self) -> Resources {
        &self.of_share + &self.of_minimum
    }

    pub fn is_recorded(&self) -> bool {
        !self.of_share.is_none() || !self.of_minimum.is_none()
    }
}

#[derive(Clone, Debug, Default)]
pub struct LeafWatch {
    at_minimum: Time,
    is_at_minimum: bool,
    /// The app that the last check found at its share.
    content: Option<AppId>,
    /// The apps whose starvation of the minimum is not nothing.
    short_of_minimum: Vec<AppId>,
    alarm: Option<Time>,
}

impl LeafWatch {
    pub fn new(now: Time) -> Self {
        Self { at_minimum: now, is_at_minimum: true, ..Self::default() }
    }
}

type Starved = JavaHeap<AppId>;

impl Fair {
    pub(in crate::fair) fn preempt_for_starved_apps(&mut self, cx: &mut Context<'_>) {
        let Some(settings) = &self.settings.preemption else { return };
        let parts = [0, 1].map(|index| self.allocated.get(index) as f32 / cx.size.get(index) as f32);
        self.preemption.is_checking = !(parts[0] + parts[1]).is_nan() && settings.utilization < parts[0].max(parts[1]);
        if !self.preemption.is_checking {
            return;
        }
        let pause = settings.wait_before_check;
        let mut leaves: Vec<_> = std::iter::from_fn(|| self.preemption.unchecked.pop()).collect();
        if !cx.may_skip() {
            leaves = self.tree.subtree(self.tree.root);
        }
        leaves.retain(|&id| self.tree[id].exists && self.tree[id].is_leaf);
        leaves.sort_unstable_by_key(|&id| self.tree[id].birth);
        let mut starved = Starved::default();
        leaves.into_iter().for_each(|leaf| self.check_leaf(cx, leaf, &mut starved));
        self.preemption.checked_at = cx.now();
        let mut round = Round::default();
        while let Some(app) = starved.pop(|a, b| self.by_starvation(*a, *b)) {
            self.preempt_for(cx, app, &mut round);
            let attempt = &mut self.attempts[app];
            (attempt.starvation.is_queued, attempt.starvation.next_check) = (false, cx.now() + pause);
            if attempt.starvation.next_check > cx.now() {
                cx.set_timer(attempt.starvation.next_check, Timer { kind: RECHECK_APP, subject: app.0 });
            }
            let leaf = attempt.queue;
            self.recheck(cx, leaf);
        }
    }

    /// Quirk: the least starved app goes first, and this is no order at all where neither amount fits in the other.
    fn by_starvation(&self, a: AppId, b: AppId) -> Ordering {
        let [a, b] = [a, b].map(|app| self.attempts[app].starvation.total());
        if a.fits_in(&b) { Ordering::Less } else { Ordering::Greater }
    }

    fn enqueue(&mut self, app: AppId, starved: &mut Starved) {
        if !std::mem::replace(&mut self.attempts[app].starvation.is_queued, true) {
            starved.push(app, |a, b| self.by_starvation(*a, *b));
        }
    }

    pub(in crate::fair) fn recheck(&mut self, cx: &mut Context<'_>, leaf: QueueId) {
        self.preemption.unchecked.mark(leaf);
        self.plan_update(cx);
    }

    /// The app leaves its leaf.
    pub(in crate::fair) fn stop_watching(&mut self, app: AppId) {
        let attempt = &mut self.attempts[app];
        let watch = &mut self.tree[attempt.queue].watch;
        if watch.content.take_if(|content| *content == app).is_some() {
            attempt.starvation.at_share = self.preemption.checked_at;
        }
        if !attempt.starvation.of_minimum.is_none() {
            watch.short_of_minimum.retain(|&other| other != app);
        }
    }

    /// The app joins a leaf.
    pub(in crate::fair) fn start_watching(&mut self, app: AppId) {
        let attempt = &self.attempts[app];
        if !attempt.starvation.of_minimum.is_none() {
            self.tree[attempt.queue].watch.short_of_minimum.push(app);
        }
    }

    /// The next app in a leaf's line that is due for a check.
    fn next_due(&self, cluster: &Cluster, leaf: QueueId, seat: &mut Option<Seat>) -> Option<AppId> {
        let line = &self.tree[leaf].line;
        loop {
            let next = line.next(*seat, &|_| true)?;
            *seat = Some(next);
            if let Member::App(app) = line.member(next)
                && self.attempts[app].starvation.next_check <= cluster.now()
            {
                return Some(app);
            }
        }
    }

    fn check_leaf(&mut self, cx: &mut Context<'_>, leaf: QueueId, starved: &mut Starved) {
        let watch = &mut self.tree[leaf].watch;
        if watch.is_at_minimum {
            watch.at_minimum = watch.at_minimum.max(self.preemption.checked_at);
        }
        if let Some(app) = watch.content.take() {
            self.attempts[app].starvation.at_share = self.preemption.checked_at;
        }
        // Quirk: the check ends at the first app that is not starved. The clocks of those behind it are not reset, so
        // they may count as starved for long as soon as their turn comes.
        let (mut seat, mut of_shares) = (None, Resources::NONE);
        while let Some(app) = self.next_due(cx, leaf, &mut seat)
            && self.check_share(cx, app)
        {
            of_shares += &self.attempts[app].starvation.of_share;
            self.enqueue(app, starved);
        }
        let short = less(&self.check_minimum(cx, leaf), &of_shares);
        if !short.is_none() || !self.tree[leaf].watch.short_of_minimum.is_empty() {
            self.spread_over_apps(cx, leaf, short, starved);
        }
    }

    /// Says whether the app has been below its part of its fair share for long enough.
    fn check_share(&mut self, cx: &mut Context<'_>, app: AppId) -> bool {
        let attempt = &self.attempts[app];
        let (leaf, limits) = (attempt.queue, &self.tree[attempt.queue].limits);
        let owed = scale(&self.share_of(attempt), limits.threshold.into()).min_each(&attempt.demand);
        let (short, since, timeout) =
            (less(&owed, &attempt.usage), attempt.starvation.at_share, limits.fair_share_timeout);
        let is_below = self.is_below(cx, attempt, &attempt.usage, &owed);
        if !is_below {
            self.tree[leaf].watch.content = Some(app);
        }
        let is_starved = is_below && self.has_timed_out(cx, leaf, since, timeout);
        self.attempts[app].starvation.of_share = if is_starved { short } else { Resources::NONE };
        is_starved
    }

    /// What the leaf lacks of its minimum, once that has lasted long enough.
    fn check_minimum(&mut self, cx: &mut Context<'_>, leaf: QueueId) -> Resources {
        let queue = &mut self.tree[leaf];
        let short = less(&queue.limits.minimum.min_each(&queue.demand), &queue.usage);
        queue.watch.is_at_minimum = short.is_none();
        let (since, timeout) = (queue.watch.at_minimum, queue.limits.min_share_timeout);
        if short.is_none() || self.has_timed_out(cx, leaf, since, timeout) { short } else { Resources::NONE }
    }

    /// If not, the leaf is checked again when it has.
    fn has_timed_out(&mut self, cx: &mut Context<'_>, leaf: QueueId, since: Time, timeout: i64) -> bool {
        let (now, due) = (cx.now(), since + Span(timeout.max(0) as u64));
        let alarm = &mut self.tree[leaf].watch.alarm;
        if now < due && due < Time::MAX && alarm.is_none_or(|alarm| alarm <= now || due < alarm) {
            *alarm = Some(due);
            cx.set_timer(due, Timer { kind: RECHECK_LEAF, subject: leaf.0 });
        }
        due <= now
    }

    /// Quirk: an app that wants more than the leaf is short of is credited with the excess, and not with that amount.
    fn spread_over_apps(&mut self, cx: &mut Context<'_>, leaf: QueueId, mut short: Resources, starved: &mut Starved) {
        let mut affected = std::mem::take(&mut self.tree[leaf].watch.short_of_minimum);
        for &app in &affected {
            let attempt = &mut self.attempts[app];
            if attempt.seat.is_some() && attempt.starvation.next_check <= cx.now() {
                attempt.starvation.of_minimum = Resources::NONE;
            }
        }
        let (calculator, mut seat) = (self.tree[leaf].policy.calculator(), None);
        while !short.is_none()
            && let Some(app) = self.next_due(cx, leaf, &mut seat)
        {
            let attempt = &mut self.attempts[app];
            let wanted = less(&(&attempt.demand - &attempt.usage), &attempt.starvation.of_share);
            (attempt.starvation.of_minimum, short) = if calculator.compare(&cx.size, &wanted, &short).is_gt() {
                (less(&wanted, &short), Resources::NONE)
            } else {
                let left = less(&short, &wanted);
                (wanted, left)
            };
            affected.push(app);
            self.enqueue(app, starved);
        }
        affected.sort_unstable();
        affected.dedup();
        // Whether they may reserve depends on it.
        affected.iter().for_each(|&app| self.line_up(cx, app));
        cx.wake_all();
        affected.retain(|&app| !self.attempts[app].starvation.of_minimum.is_none());
        self.tree[leaf].watch.short_of_minimum = affected;
    }
}
