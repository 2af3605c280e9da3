<configuration>
  <property><name>yarn.scheduler.capacity.root.queues</name><value>ana,ops,a,b</value></property>
  <property><name>yarn.scheduler.capacity.root.b.maximum-allocation</name><value>memory-mb=5120,vcores=3</value></property>
  <property><name>yarn.scheduler.capacity.per-node-heartbeat.maximum-offswitch-assignments</name><value>2</value></property>
  <property><name>yarn.scheduler.capacity.resource-calculator</name><value>org.apache.hadoop.yarn.util.resource.DominantResourceCalculator</value></property>
  <property><name>yarn.scheduler.capacity.root.ana.capacity</name><value>15</value></property>
  <property><name>yarn.scheduler.capacity.root.ops.capacity</name><value>25</value></property>
  <property><name>yarn.scheduler.capacity.root.ops.maximum-capacity</name><value>-1</value></property>
  <property><name>yarn.scheduler.capacity.root.a.capacity</name><value>25</value></property>
  <property><name>yarn.scheduler.capacity.root.b.capacity</name><value>35</value></property>
  <property><name>yarn.scheduler.capacity.root.b.maximum-capacity</name><value>100</value></property>
  <property><name>yarn.scheduler.capacity.maximum-am-resource-percent</name><value>0.3</value></property>
  <property><name>yarn.scheduler.capacity.root.ordering-policy</name><value>utilization</value></property>
  <property><name>yarn.scheduler.capacity.root.ana.user-limit-factor</name><value>-1</value></property>
  <property><name>yarn.scheduler.capacity.root.ana.default-application-priority</name><value>1</value></property>
  <property><name>yarn.scheduler.capacity.root.ana.priority</name><value>2</value></property>
  <property><name>yarn.scheduler.capacity.root.ops.priority</name><value>0</value></property>
  <property><name>yarn.scheduler.capacity.root.a.user-limit-factor</name><value>100</value></property>
  <property><name>yarn.scheduler.capacity.root.a.priority</name><value>1</value></property>
  <property><name>yarn.scheduler.capacity.root.b.user-limit-factor</name><value>-1</value></property>
  <property><name>yarn.scheduler.capacity.root.b.priority</name><value>1</value></property>
  <property><name>yarn.scheduler.capacity.root.acl_submit_applications</name><value> </value></property>
  <property><name>yarn.scheduler.capacity.root.acl_administer_queue</name><value> </value></property>
  <property><name>yarn.scheduler.capacity.root.ana.acl_submit_applications</name><value> science</value></property>
  <property><name>yarn.scheduler.capacity.root.ops.acl_submit_applications</name><value> </value></property>
  <property><name>yarn.scheduler.capacity.root.ops.acl_administer_queue</name><value>*</value></property>
  <property><name>yarn.scheduler.capacity.root.a.acl_submit_applications</name><value> science</value></property>
  <property><name>yarn.scheduler.capacity.root.b.acl_application_max_priority</name><value>[user=* max_priority=3 default_priority=1][user=ben max_priority=20 default_priority=7]</value></property>
</configuration>
