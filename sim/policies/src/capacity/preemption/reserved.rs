//! Chooses containers on reserved nodes, so that what leaves owe comes free where it is of use.

use std::cmp::Reverse;

use schedlab_engine::{Cluster, NodeId, Resources};

use super::{Round, ideal::Aim, victims::Victim};
use crate::{capacity::Capacity, yarn::arithmetic::float_order};

impl Capacity {
    pub(super) fn choose_for_reservations(&self, cluster: &Cluster, round: &mut Round) {
        self.work_out_debts(cluster, round, Aim { counts_reserved: true, balances: false });
        let mut owes = false;
        for survey in &mut round.surveys {
            for &leaf in &round.leaves {
                let owed = &mut survey.queues[leaf].owed;
                if self.gauge(&cluster.size).is_positive(owed) { owes = true } else { *owed = Resources::NONE }
            }
        }
        if !owes || !self.is_any_node_reserved() {
            return;
        }
        let mut nodes = Vec::new();
        for (id, node) in cluster.nodes() {
            let Some(reservation) = &node.reservation else { continue };
            if let Ok(victims) = self.clear_node(cluster, round, id, &reservation.size, false) {
                let lost = victims.iter().map(|victim| &victim.size).sum();
                nodes.push((
                    float_order(self.config.calculator.ratio(&lost, &reservation.size)),
                    id,
                    &reservation.size,
                ));
            }
        }
        // The cheapest first.
        nodes.sort_unstable_by_key(|&(cost, id, _)| (cost, id));
        for (_, node, size) in nodes {
            match self.clear_node(cluster, round, node, size, true) {
                Ok(victims) => victims.into_iter().for_each(|victim| round.choice.add(victim)),
                // The leaves owe it again, but the round's allowance stays used up.
                Err(spared) => spared.iter().for_each(|victim| {
                    round.owed_for(victim).into_iter().for_each(|owed| *owed += &victim.size);
                }),
            }
        }
    }

    /// The further containers whose end makes room for `size`, the youngest first; or those that were not enough. If
    /// it `pays`, each is taken off its leaf's debt and the allowance, even one that was chosen before.
    fn clear_node(
        &self,
        cluster: &Cluster,
        round: &mut Round,
        node: NodeId,
        size: &Resources,
        pays: bool,
    ) -> Result<Vec<Victim>, Vec<Victim>> {
        let (calculator, mut victims) = (self.config.calculator, Vec::new());
        let mut room = self.killable_room(cluster, node) + &cluster.node(node).free;
        if calculator.fits(size, &room) {
            return Err(victims);
        }
        let mut running = self.victims_on(cluster, node);
        running.retain(|victim| {
            !victim.is_master
                && !victim.owner.is_leaf_lost
                && self.killable_on(cluster, node).all(|killable| killable.ticket != victim.ticket)
        });
        running.sort_unstable_by_key(|victim| Reverse(victim.ticket));
        for victim in running {
            let is_allowed = calculator.fits(&victim.size, &round.choice.allowance);
            let owed = round.owed_for(&victim).filter(|owed| is_allowed && calculator.fits(&victim.size, owed));
            let Some(owed) = owed else { continue };
            if pays {
                *owed -= &victim.size;
                round.choice.allowance -= &victim.size;
            }
            room += &victim.size;
            victims.extend((!round.choice.has(&victim)).then_some(victim));
            if calculator.fits(size, &room) {
                return Ok(victims);
            }
        }
        Err(victims)
    }
}
