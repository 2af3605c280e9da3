//! The rows of apps and the tallies of users, which only files need.

use schedlab_engine::{App, AppId, Cluster, Name, Refusal, Span, Submission, Table, Time, UserId, Waited};

use super::tally::{Tally, Work};
use crate::{Amount, AppRow, Fate, Figures};

#[derive(Clone, Debug, Default)]
pub struct Details {
    /// An app's row is at its number less one, since rejected apps have numbers too.
    pub apps: Vec<AppRow>,
    pub work: Table<AppId, Work>,
    users: Table<UserId, Tally>,
}

impl Details {
    fn open(&mut self, now: Time, app: &Name, user: &Name) -> &mut AppRow {
        self.apps.push_mut(AppRow {
            app: app.clone(),
            user: user.clone(),
            queue: Name::default(),
            fate: Fate::Unfinished,
            submitted_at: now,
            first_task_at: None,
            ended_at: None,
            wait: Span(0),
            main_cause: None,
            tasks: 0,
            preempted: 0,
            resource_seconds: Amount::default(),
            refusal: None,
        })
    }

    #[inline]
    pub fn row(&mut self, app: &App) -> &mut AppRow {
        &mut self.apps[app.number as usize - 1]
    }

    pub fn accept(&mut self, cluster: &Cluster, app: &App) {
        self.open(cluster.now(), &app.name, &cluster.users[app.user]);
    }

    pub fn reject(&mut self, cluster: &Cluster, submission: &Submission, reason: &Refusal) {
        let row = self.open(cluster.now(), &submission.app, &submission.user);
        (row.fate, row.queue) = (Fate::Rejected, submission.queue.clone().unwrap_or_default());
        row.refusal = Some(reason.to_string().into());
        let user = cluster.users.find(&submission.user).expect("a user is known from its first submission");
        self.users.entry(user).rejected += 1;
    }

    pub fn close(&mut self, cluster: &Cluster, id: AppId, fate: Fate, waited: &Waited) {
        let (app, work) = (cluster.app(id), std::mem::take(self.work.entry(id)));
        let user = self.users.entry(app.user);
        user.add_app(fate, cluster.now() - app.submitted_at, waited);
        user.work += &work;
        let row = self.row(app);
        (row.fate, row.queue) = (fate, cluster.queues[app.queue].clone());
        row.ended_at = (fate != Fate::Unfinished).then_some(cluster.now());
        (row.wait, row.main_cause) = (waited.total(), waited.main_cause());
        (row.tasks, row.preempted) = (work.containers.tasks, work.containers.preempted);
        row.resource_seconds = work.held.in_seconds();
    }

    pub fn users(&mut self, cluster: &Cluster, capacity: Amount) -> Vec<(Name, Figures)> {
        let all = self.users.ids().map(|id| (cluster.users[id].clone(), self.users[id].figures(capacity)));
        let mut users: Vec<_> = all.filter(|(_, figures)| figures.apps.submitted > 0).collect();
        users.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        users
    }
}
