//! The keys of the Capacity Scheduler's preemption.

schedlab_settings::keys! { "yarn.";
    INTERVAL = "resourcemanager.monitor.capacity.preemption.monitoring_interval", Exact, "Time between rounds of preemption";
    WAIT = "resourcemanager.monitor.capacity.preemption.max_wait_before_kill", Exact, "Time from choosing a container to killing it";
    PER_ROUND = "resourcemanager.monitor.capacity.preemption.total_preemption_per_round", Exact, "Part of the cluster that one round may choose";
    DEAD_ZONE = "resourcemanager.monitor.capacity.preemption.max_ignored_over_capacity", Exact, "How far over its guarantee a queue is left alone";
    TERMINATION_FACTOR = "resourcemanager.monitor.capacity.preemption.natural_termination_factor", Exact, "Part of a queue's excess that one round takes";
    OBSERVE_ONLY = "resourcemanager.monitor.capacity.preemption.observe_only", Exact, "Chooses containers and kills none";
    CONSERVATIVE = "resourcemanager.monitor.capacity.preemption.conservative-drf", Exact, "Stops as soon as a queue owes nothing of one resource";
    FOR_RESERVED = "resourcemanager.monitor.capacity.preemption.select_based_on_reserved_containers", Exact, "Clears reserved nodes first";
    COUNTS_RESERVED = "resourcemanager.monitor.capacity.preemption.additional_res_balance_based_on_reserved_containers", Exact, "Counts an ask as demand although a node is reserved for it";
    BALANCE = "resourcemanager.monitor.capacity.preemption.preemption-to-balance-queue-after-satisfied.enabled", Exact, "Also evens out what queues have beyond their guarantees";
    BALANCE_WAIT = "resourcemanager.monitor.capacity.preemption.preemption-to-balance-queue-after-satisfied.max-wait-before-kill", Exact, "Time from choosing a container for that to killing it";
    WITHIN = "resourcemanager.monitor.capacity.preemption.intra-queue-preemption.enabled", Exact, "Whether the apps of a leaf preempt each other";
    WITHIN_THRESHOLD = "resourcemanager.monitor.capacity.preemption.intra-queue-preemption.minimum-threshold", Exact, "Part of its guarantee that a leaf must use for that";
    WITHIN_LIMIT = "resourcemanager.monitor.capacity.preemption.intra-queue-preemption.max-allowable-limit", Exact, "Part of a leaf's guarantee that one round may choose";
    WITHIN_ORDER = "resourcemanager.monitor.capacity.preemption.intra-queue-preemption.preemption-order-policy", Exact, "`userlimit_first` or `priority_first`";
    WITHIN_CONSERVATIVE = "resourcemanager.monitor.capacity.preemption.intra-queue-preemption.conservative-drf", Exact, "Stops as soon as a leaf's apps owe nothing of one resource";
    LAZY = "scheduler.capacity.lazy-preemption-enabled", Exact, "Kills a container only when its room is taken";
    BY_PRIORITY = "scheduler.capacity.ordering-policy.priority-utilization.underutilized-preemption.enabled", Exact, "Clears reserved nodes of queues with a lower priority";
    PRIORITY_DELAY = "scheduler.capacity.ordering-policy.priority-utilization.underutilized-preemption.reserved-container-delay-ms", Exact, "How old the reservation must be for that";
    MOVES = "scheduler.capacity.ordering-policy.priority-utilization.underutilized-preemption.allow-move-reservation", Exact, "Whether it may move to a node that can be cleared";
}
