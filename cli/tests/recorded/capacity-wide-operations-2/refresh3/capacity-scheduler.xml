<configuration>
  <property><name>yarn.scheduler.capacity.root.queues</name><value>ana,ops,a,b,ben</value></property>
  <property><name>yarn.scheduler.capacity.resource-calculator</name><value>org.apache.hadoop.yarn.util.resource.DominantResourceCalculator</value></property>
  <property><name>yarn.scheduler.capacity.per-node-heartbeat.maximum-offswitch-assignments</name><value>10</value></property>
  <property><name>yarn.scheduler.capacity.root.ana.capacity</name><value>30</value></property>
  <property><name>yarn.scheduler.capacity.root.ops.capacity</name><value>10</value></property>
  <property><name>yarn.scheduler.capacity.root.a.capacity</name><value>20</value></property>
  <property><name>yarn.scheduler.capacity.root.a.maximum-capacity</name><value>30</value></property>
  <property><name>yarn.scheduler.capacity.root.b.capacity</name><value>25</value></property>
  <property><name>yarn.scheduler.capacity.root.b.maximum-capacity</name><value>35</value></property>
  <property><name>yarn.scheduler.capacity.root.ben.capacity</name><value>15</value></property>
  <property><name>yarn.scheduler.capacity.maximum-am-resource-percent</name><value>0.5</value></property>
  <property><name>yarn.scheduler.capacity.root.ops.user-limit-factor</name><value>10</value></property>
  <property><name>yarn.scheduler.capacity.root.ops.default-application-lifetime</name><value>20</value></property>
  <property><name>yarn.scheduler.capacity.root.ops.priority</name><value>2</value></property>
  <property><name>yarn.scheduler.capacity.root.a.user-limit-factor</name><value>2</value></property>
  <property><name>yarn.scheduler.capacity.root.a.maximum-application-lifetime</name><value>45</value></property>
  <property><name>yarn.scheduler.capacity.root.b.user-limit-factor</name><value>2</value></property>
  <property><name>yarn.scheduler.capacity.root.b.default-application-priority</name><value>1</value></property>
  <property><name>yarn.scheduler.capacity.root.b.priority</name><value>0</value></property>
  <property><name>yarn.scheduler.capacity.root.ben.user-limit-factor</name><value>-1</value></property>
  <property><name>yarn.scheduler.capacity.root.ben.default-application-priority</name><value>20</value></property>
  <property><name>yarn.scheduler.capacity.root.ben.default-application-lifetime</name><value>0</value></property>
  <property><name>yarn.scheduler.capacity.root.ben.priority</name><value>1</value></property>
  <property><name>yarn.scheduler.capacity.root.acl_submit_applications</name><value> </value></property>
  <property><name>yarn.scheduler.capacity.root.acl_administer_queue</name><value> </value></property>
  <property><name>yarn.scheduler.capacity.root.ana.acl_submit_applications</name><value>*</value></property>
  <property><name>yarn.scheduler.capacity.root.ops.acl_submit_applications</name><value>*</value></property>
  <property><name>yarn.scheduler.capacity.root.a.acl_submit_applications</name><value>ana,cy,dee </value></property>
  <property><name>yarn.scheduler.capacity.root.b.acl_submit_applications</name><value>*</value></property>
  <property><name>yarn.scheduler.capacity.root.b.acl_application_max_priority</name><value>[user=ana max_priority=5 default_priority=2][user=eli group=ops max_priority=2 default_priority=0]</value></property>
  <property><name>yarn.scheduler.capacity.root.ben.acl_submit_applications</name><value>ana,cy,dee </value></property>
  <property><name>yarn.scheduler.capacity.root.ben.acl_administer_queue</name><value>ana,cy,dee </value></property>
</configuration>
