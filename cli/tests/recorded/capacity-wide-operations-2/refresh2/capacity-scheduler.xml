<configuration>
  <property><name>yarn.scheduler.capacity.root.queues</name><value>ana,ops,a,b</value></property>
  <property><name>yarn.scheduler.capacity.resource-calculator</name><value>org.apache.hadoop.yarn.util.resource.DominantResourceCalculator</value></property>
  <property><name>yarn.scheduler.capacity.per-node-heartbeat.maximum-offswitch-assignments</name><value>10</value></property>
  <property><name>yarn.scheduler.capacity.root.ana.capacity</name><value>10</value></property>
  <property><name>yarn.scheduler.capacity.root.ops.capacity</name><value>5</value></property>
  <property><name>yarn.scheduler.capacity.root.a.capacity</name><value>70</value></property>
  <property><name>yarn.scheduler.capacity.root.a.maximum-capacity</name><value>100</value></property>
  <property><name>yarn.scheduler.capacity.root.b.capacity</name><value>15</value></property>
  <property><name>yarn.scheduler.capacity.root.b.maximum-capacity</name><value>16</value></property>
  <property><name>yarn.scheduler.capacity.maximum-am-resource-percent</name><value>0.5</value></property>
  <property><name>yarn.scheduler.capacity.root.ordering-policy</name><value>priority-utilization</value></property>
  <property><name>yarn.scheduler.capacity.root.ana.user-limit-factor</name><value>10</value></property>
  <property><name>yarn.scheduler.capacity.root.ana.default-application-priority</name><value>20</value></property>
  <property><name>yarn.scheduler.capacity.root.ops.default-application-lifetime</name><value>0</value></property>
  <property><name>yarn.scheduler.capacity.root.ops.priority</name><value>1</value></property>
  <property><name>yarn.scheduler.capacity.root.b.user-limit-factor</name><value>2</value></property>
  <property><name>yarn.scheduler.capacity.root.b.priority</name><value>-1</value></property>
  <property><name>yarn.scheduler.capacity.root.acl_submit_applications</name><value>ana</value></property>
  <property><name>yarn.scheduler.capacity.root.acl_administer_queue</name><value> </value></property>
  <property><name>yarn.scheduler.capacity.root.ana.acl_submit_applications</name><value>ana,cy,dee </value></property>
  <property><name>yarn.scheduler.capacity.root.ana.acl_administer_queue</name><value>ana,cy,dee </value></property>
  <property><name>yarn.scheduler.capacity.root.ops.acl_application_max_priority</name><value>*</value></property>
  <property><name>yarn.scheduler.capacity.root.a.acl_submit_applications</name><value> etl,ops</value></property>
  <property><name>yarn.scheduler.capacity.root.a.acl_administer_queue</name><value> science</value></property>
  <property><name>yarn.scheduler.capacity.root.b.acl_submit_applications</name><value>*</value></property>
  <property><name>yarn.scheduler.capacity.root.b.acl_administer_queue</name><value>*</value></property>
  <property><name>yarn.scheduler.capacity.root.b.acl_application_max_priority</name><value>*</value></property>
</configuration>
