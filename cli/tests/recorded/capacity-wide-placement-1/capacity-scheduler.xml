<configuration>
  <property><name>yarn.scheduler.capacity.root.queues</name><value>ana,b,default</value></property>
  <property><name>yarn.scheduler.capacity.root.ana.queues</name><value>ops,ben</value></property>
  <property><name>yarn.scheduler.capacity.root.ana.ben.queues</name><value>ana,b,science</value></property>
  <property><name>yarn.scheduler.capacity.reservations-continue-look-all-nodes</name><value>false</value></property>
  <property><name>yarn.scheduler.capacity.resource-calculator</name><value>org.apache.hadoop.yarn.util.resource.DominantResourceCalculator</value></property>
  <property><name>yarn.scheduler.capacity.root.ana.capacity</name><value>1.5w</value></property>
  <property><name>yarn.scheduler.capacity.root.b.capacity</name><value>4.0w</value></property>
  <property><name>yarn.scheduler.capacity.root.default.capacity</name><value>4.5w</value></property>
  <property><name>yarn.scheduler.capacity.root.ana.ops.capacity</name><value>65</value></property>
  <property><name>yarn.scheduler.capacity.root.ana.ben.capacity</name><value>35</value></property>
  <property><name>yarn.scheduler.capacity.root.ana.ben.ana.capacity</name><value>0w</value></property>
  <property><name>yarn.scheduler.capacity.root.ana.ben.b.capacity</name><value>8.0w</value></property>
  <property><name>yarn.scheduler.capacity.root.ana.ben.science.capacity</name><value>2.0w</value></property>
  <property><name>yarn.scheduler.capacity.maximum-am-resource-percent</name><value>0.5</value></property>
  <property><name>yarn.scheduler.capacity.user.max-parallel-apps</name><value>2</value></property>
  <property><name>yarn.scheduler.capacity.root.ordering-policy</name><value>priority-utilization</value></property>
  <property><name>yarn.scheduler.capacity.root.ana.priority</name><value>0</value></property>
  <property><name>yarn.scheduler.capacity.root.ana.ops.user-limit-factor</name><value>10</value></property>
  <property><name>yarn.scheduler.capacity.root.ana.ops.priority</name><value>1</value></property>
  <property><name>yarn.scheduler.capacity.root.ana.ben.ordering-policy</name><value>priority-utilization</value></property>
  <property><name>yarn.scheduler.capacity.root.ana.ben.priority</name><value>2</value></property>
  <property><name>yarn.scheduler.capacity.root.ana.ben.ana.user-limit-factor</name><value>-1</value></property>
  <property><name>yarn.scheduler.capacity.root.ana.ben.ana.default-application-priority</name><value>1</value></property>
  <property><name>yarn.scheduler.capacity.root.ana.ben.ana.default-application-lifetime</name><value>0</value></property>
  <property><name>yarn.scheduler.capacity.root.ana.ben.ana.priority</name><value>0</value></property>
  <property><name>yarn.scheduler.capacity.root.ana.ben.b.user-limit-factor</name><value>2</value></property>
  <property><name>yarn.scheduler.capacity.root.ana.ben.science.user-limit-factor</name><value>10</value></property>
  <property><name>yarn.scheduler.capacity.root.ana.ben.science.priority</name><value>-1</value></property>
  <property><name>yarn.scheduler.capacity.root.b.user-limit-factor</name><value>10</value></property>
  <property><name>yarn.scheduler.capacity.root.b.priority</name><value>1</value></property>
  <property><name>yarn.scheduler.capacity.root.default.user-limit-factor</name><value>100</value></property>
  <property><name>yarn.scheduler.capacity.root.default.maximum-application-lifetime</name><value>120</value></property>
  <property><name>yarn.scheduler.capacity.root.acl_submit_applications</name><value> </value></property>
  <property><name>yarn.scheduler.capacity.root.acl_administer_queue</name><value> </value></property>
  <property><name>yarn.scheduler.capacity.root.ana.acl_submit_applications</name><value> </value></property>
  <property><name>yarn.scheduler.capacity.root.ana.acl_administer_queue</name><value> science</value></property>
  <property><name>yarn.scheduler.capacity.root.ana.ops.acl_administer_queue</name><value>*</value></property>
  <property><name>yarn.scheduler.capacity.root.ana.ops.acl_application_max_priority</name><value>*</value></property>
  <property><name>yarn.scheduler.capacity.root.ana.ben.acl_submit_applications</name><value>*</value></property>
  <property><name>yarn.scheduler.capacity.root.ana.ben.ana.acl_submit_applications</name><value> etl,ops</value></property>
  <property><name>yarn.scheduler.capacity.root.ana.ben.ana.acl_application_max_priority</name><value>[user=ana,ben,cy max_priority=3 default_priority=0] [user=dee group=science,ops max_priority=10 default_priority=4]</value></property>
  <property><name>yarn.scheduler.capacity.root.ana.ben.science.acl_submit_applications</name><value>*</value></property>
  <property><name>yarn.scheduler.capacity.root.ana.ben.science.acl_administer_queue</name><value>*</value></property>
  <property><name>yarn.scheduler.capacity.root.b.acl_administer_queue</name><value> etl,ops</value></property>
  <property><name>yarn.scheduler.capacity.root.b.acl_application_max_priority</name><value>[user=* max_priority=3 default_priority=1][user=ben max_priority=20 default_priority=7]</value></property>
  <property><name>yarn.scheduler.capacity.root.default.acl_submit_applications</name><value>*</value></property>
  <property><name>yarn.scheduler.capacity.root.default.acl_administer_queue</name><value>ana,ben ops</value></property>
  <property><name>yarn.scheduler.capacity.root.default.acl_application_max_priority</name><value>[user=ana max_priority=5 default_priority=2][user=eli group=ops max_priority=2 default_priority=0]</value></property>
  <property><name>yarn.scheduler.capacity.workflow-priority-mappings</name><value>wf1:root.ana.ben.science:2,wf1:root.ana:4,wf1:root.ana:2,wf2:root:15,wf2:root.ana:1</value></property>
  <property><name>yarn.scheduler.capacity.queue-mappings</name><value>u:%user:root.ana.ben.%application,g:ops:root.%user,u:cy:%secondary_group</value></property>
</configuration>
