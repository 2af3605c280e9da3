<configuration>
  <property><name>yarn.scheduler.capacity.maximum-am-resource-percent</name><value>0.1</value></property>
  <property><name>yarn.scheduler.capacity.resource-calculator</name><value>org.apache.hadoop.yarn.util.resource.DominantResourceCalculator</value></property>
  <property><name>yarn.scheduler.capacity.node-locality-delay</name><value>-1</value></property>
  <property><name>yarn.scheduler.capacity.root.queues</name><value>a,b</value></property>
  <property><name>yarn.scheduler.capacity.root.ordering-policy</name><value>priority-utilization</value></property>
  <property><name>yarn.scheduler.capacity.root.a.priority</name><value>0</value></property>
  <property><name>yarn.scheduler.capacity.root.b.priority</name><value>0</value></property>
  <property><name>yarn.scheduler.capacity.root.a.capacity</name><value>55</value></property>
  <property><name>yarn.scheduler.capacity.root.a.maximum-capacity</name><value>95</value></property>
  <property><name>yarn.scheduler.capacity.root.b.capacity</name><value>45</value></property>
  <property><name>yarn.scheduler.capacity.root.accessible-node-labels.x.capacity</name><value>100</value></property>
  <property><name>yarn.scheduler.capacity.root.a.accessible-node-labels</name><value>x,y</value></property>
  <property><name>yarn.scheduler.capacity.root.a.accessible-node-labels.x.capacity</name><value>70</value></property>
  <property><name>yarn.scheduler.capacity.root.b.accessible-node-labels</name><value>x,y</value></property>
  <property><name>yarn.scheduler.capacity.root.b.accessible-node-labels.x.capacity</name><value>30</value></property>
  <property><name>yarn.scheduler.capacity.root.accessible-node-labels.y.capacity</name><value>100</value></property>
  <property><name>yarn.scheduler.capacity.root.a.accessible-node-labels.y.capacity</name><value>80</value></property>
  <property><name>yarn.scheduler.capacity.root.b.accessible-node-labels.y.capacity</name><value>20</value></property>
  <property><name>yarn.scheduler.capacity.root.a.user-limit-factor</name><value>-1</value></property>
  <property><name>yarn.scheduler.capacity.root.a.default-node-label-expression</name><value>x</value></property>
  <property><name>yarn.scheduler.capacity.root.b.user-limit-factor</name><value>-1</value></property>
  <property><name>yarn.scheduler.capacity.root.b.minimum-user-limit-percent</name><value>50</value></property>
  <property><name>yarn.scheduler.capacity.root.b.maximum-am-resource-percent</name><value>0.7</value></property>
  <property><name>yarn.scheduler.capacity.root.b.default-node-label-expression</name><value>y</value></property>
  <property><name>yarn.scheduler.capacity.queue-mappings</name><value>u:ana:root.a,g:ops:root.a,g:science:root.a</value></property>
  <property><name>yarn.scheduler.capacity.root.acl_submit_applications</name><value> </value></property>
  <property><name>yarn.scheduler.capacity.root.acl_administer_queue</name><value> </value></property>
  <property><name>yarn.scheduler.capacity.root.a.acl_submit_applications</name><value>*</value></property>
  <property><name>yarn.scheduler.capacity.root.b.acl_submit_applications</name><value>ana,ben ops</value></property>
  <property><name>yarn.scheduler.capacity.root.users.acl_submit_applications</name><value>*</value></property>
  <property><name>yarn.scheduler.capacity.root.a.acl_application_max_priority</name><value>[user=ana max_priority=5 default_priority=2][user=eli group=ops max_priority=2 default_priority=0]</value></property>
</configuration>
