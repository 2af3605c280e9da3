//! Strict first come, first served: the oldest ask gets the first node that fits, and nothing overtakes it.

mod first_fit;

use std::collections::VecDeque;

use first_fit::FirstFit;
use schedlab_engine::{
    Admission, AppId, AskChange, AskKey, Cluster, Container, ContainerId, Context, Enforced, Locality, NodeId,
    PartitionId, Policy, Refusal, Rejection, Request, Resources, Rest, Rules, Submission, UserId,
};

use crate::{
    Registration,
    yarn::{Site, site},
};

pub const REGISTRATION: Registration = Registration {
    name: "fcfs",
    about: "Strict first come, first served, with first fit",
    hadoop_class: None,
    keys: &[site::KEYS],
    build: |setup| Box::new(Fcfs { site: Site::read(setup.reader), line: VecDeque::new(), nodes: FirstFit::default() }),
};

#[derive(Clone, Debug)]
struct Fcfs {
    site: Site,
    /// Asks in order of arrival, with their apps' numbers. One that is met or withdrawn leaves when it is first.
    line: VecDeque<(AppId, u64, AskKey)>,
    nodes: FirstFit,
}

impl Fcfs {
    /// Sizes are served as asked for. One that no node has would block the line for ever.
    fn serve_size(&self, cluster: &Cluster, size: &Resources) -> Result<(Resources, PartitionId), Refusal> {
        if cluster.node_count > 0 {
            self.site.check_size(size, &cluster.largest_node)?;
        }
        Ok((size.clone(), PartitionId::DEFAULT))
    }

    /// Serves the head of the line for as long as `place` finds a node for it. Says whether the line is empty.
    fn serve(
        &mut self,
        cx: &mut Context<'_>,
        place: impl Fn(&mut FirstFit, &Cluster, AppId, &Resources) -> Option<NodeId>,
    ) -> bool {
        while let Some(&(id, number, key)) = self.line.front() {
            let app = cx.app(id);
            let Some(ask) = app.ask(key).filter(|_| app.number == number) else {
                self.line.pop_front();
                continue;
            };
            let Some(node) = place(&mut self.nodes, cx, id, &ask.size) else { return false };
            cx.allocate(id, key, node, Locality::Anywhere);
        }
        true
    }
}

impl Policy for Fcfs {
    fn name(&self) -> &'static str {
        REGISTRATION.name
    }

    fn rules(&self) -> Rules {
        self.site.rules(Enforced::All)
    }

    fn admit(&mut self, cx: &mut Context<'_>, _: UserId, submission: &Submission) -> Result<Admission, Rejection> {
        Ok(Admission {
            master_ask: submission.am.as_ref().map(|size| self.serve_size(cx, size)).transpose()?,
            queue: cx.queue_id(submission.queue.as_deref().unwrap_or("default")),
            priority: submission.priority.unwrap_or(0),
            lifetime: submission.lifetime,
        })
    }

    fn normalise(&self, cluster: &Cluster, _: AppId, request: &Request) -> Result<(Resources, PartitionId), Refusal> {
        self.serve_size(cluster, &request.size)
    }

    fn asked(&mut self, cx: &mut Context<'_>, app: AppId, change: &AskChange) {
        if change.before.is_none() {
            self.line.push_back((app, cx.app(app).number, change.key));
        }
    }

    fn heartbeat(&mut self, cx: &mut Context<'_>, id: NodeId) -> Rest {
        let is_empty = self.serve(cx, |_, cluster, app, size| {
            let node = cluster.node(id);
            (size.fits_in(&node.free) && !cluster.app(app).has_blacklisted(node)).then_some(id)
        });
        if is_empty { Rest::WithPartition } else { Rest::UntilAnyChange }
    }

    fn decide(&mut self, cx: &mut Context<'_>) -> bool {
        self.serve(cx, |nodes, cluster, app, size| {
            nodes.find(cluster, size, |node| !cluster.app(app).has_blacklisted(node))
        });
        true
    }

    fn released(&mut self, _: &mut Context<'_>, _: ContainerId, container: &Container) {
        self.nodes.gained_room(container.node);
    }

    fn node_changed(&mut self, _: &mut Context<'_>, node: NodeId) {
        self.nodes.add(node);
    }
}
