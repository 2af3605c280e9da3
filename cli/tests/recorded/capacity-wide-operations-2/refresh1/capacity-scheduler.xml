<configuration>
  <property><name>yarn.scheduler.capacity.root.queues</name><value>ana,ops,a,b</value></property>
  <property><name>yarn.scheduler.capacity.root.b.maximum-allocation</name><value>memory-mb=5120,vcores=3</value></property>
  <property><name>yarn.scheduler.capacity.resource-calculator</name><value>org.apache.hadoop.yarn.util.resource.DominantResourceCalculator</value></property>
  <property><name>yarn.scheduler.capacity.per-node-heartbeat.maximum-offswitch-assignments</name><value>10</value></property>
  <property><name>yarn.scheduler.capacity.root.ana.capacity</name><value>30</value></property>
  <property><name>yarn.scheduler.capacity.root.ops.capacity</name><value>10</value></property>
  <property><name>yarn.scheduler.capacity.root.a.capacity</name><value>55</value></property>
  <property><name>yarn.scheduler.capacity.root.a.maximum-capacity</name><value>65</value></property>
  <property><name>yarn.scheduler.capacity.root.b.capacity</name><value>5</value></property>
  <property><name>yarn.scheduler.capacity.maximum-am-resource-percent</name><value>0.5</value></property>
  <property><name>yarn.scheduler.capacity.root.ordering-policy</name><value>priority-utilization</value></property>
  <property><name>yarn.scheduler.capacity.root.ana.user-limit-factor</name><value>-1</value></property>
  <property><name>yarn.scheduler.capacity.root.ana.default-application-priority</name><value>1</value></property>
  <property><name>yarn.scheduler.capacity.root.ana.priority</name><value>1</value></property>
  <property><name>yarn.scheduler.capacity.root.a.user-limit-factor</name><value>100</value></property>
  <property><name>yarn.scheduler.capacity.root.a.priority</name><value>2</value></property>
  <property><name>yarn.scheduler.capacity.root.b.default-application-lifetime</name><value>20</value></property>
  <property><name>yarn.scheduler.capacity.root.b.priority</name><value>2</value></property>
  <property><name>yarn.scheduler.capacity.root.acl_submit_applications</name><value>ana</value></property>
  <property><name>yarn.scheduler.capacity.root.ana.acl_submit_applications</name><value>*</value></property>
  <property><name>yarn.scheduler.capacity.root.ops.acl_submit_applications</name><value>*</value></property>
  <property><name>yarn.scheduler.capacity.root.ops.acl_administer_queue</name><value> science</value></property>
  <property><name>yarn.scheduler.capacity.root.b.acl_submit_applications</name><value> science</value></property>
</configuration>
