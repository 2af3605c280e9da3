<configuration>
  <property><name>yarn.scheduler.capacity.root.queues</name><value>a,report,b,default</value></property>
  <property><name>yarn.scheduler.capacity.per-node-heartbeat.maximum-offswitch-assignments</name><value>10</value></property>
  <property><name>yarn.scheduler.capacity.reservations-continue-look-all-nodes</name><value>false</value></property>
  <property><name>yarn.scheduler.capacity.resource-calculator</name><value>org.apache.hadoop.yarn.util.resource.DominantResourceCalculator</value></property>
  <property><name>yarn.scheduler.capacity.legacy-queue-mode.enabled</name><value>false</value></property>
  <property><name>yarn.scheduler.capacity.root.a.capacity</name><value>0.5w</value></property>
  <property><name>yarn.scheduler.capacity.root.a.maximum-capacity</name><value>15</value></property>
  <property><name>yarn.scheduler.capacity.root.report.capacity</name><value>1.5w</value></property>
  <property><name>yarn.scheduler.capacity.root.report.maximum-capacity</name><value>16</value></property>
  <property><name>yarn.scheduler.capacity.root.b.capacity</name><value>1.5w</value></property>
  <property><name>yarn.scheduler.capacity.root.default.capacity</name><value>6.5w</value></property>
  <property><name>yarn.scheduler.capacity.maximum-am-resource-percent</name><value>0.8</value></property>
  <property><name>yarn.scheduler.capacity.user.ben.max-parallel-apps</name><value>2</value></property>
  <property><name>yarn.scheduler.capacity.root.report.user-limit-factor</name><value>100</value></property>
  <property><name>yarn.scheduler.capacity.root.report.default-application-priority</name><value>1</value></property>
  <property><name>yarn.scheduler.capacity.root.report.maximum-application-lifetime</name><value>120</value></property>
  <property><name>yarn.scheduler.capacity.root.report.priority</name><value>2</value></property>
  <property><name>yarn.scheduler.capacity.root.b.user-limit-factor</name><value>100</value></property>
  <property><name>yarn.scheduler.capacity.root.b.default-application-priority</name><value>1</value></property>
  <property><name>yarn.scheduler.capacity.root.default.user-limit-factor</name><value>2</value></property>
  <property><name>yarn.scheduler.capacity.root.default.default-application-lifetime</name><value>0</value></property>
  <property><name>yarn.scheduler.capacity.root.acl_administer_queue</name><value> </value></property>
  <property><name>yarn.scheduler.capacity.root.a.acl_submit_applications</name><value>*</value></property>
  <property><name>yarn.scheduler.capacity.root.report.acl_submit_applications</name><value> science</value></property>
  <property><name>yarn.scheduler.capacity.root.b.acl_submit_applications</name><value> science</value></property>
  <property><name>yarn.scheduler.capacity.root.default.acl_submit_applications</name><value>*</value></property>
  <property><name>yarn.scheduler.capacity.root.default.acl_application_max_priority</name><value>[user=ana,ben,cy max_priority=3 default_priority=0] [user=dee group=science,ops max_priority=10 default_priority=4]</value></property>
  <property><name>yarn.scheduler.capacity.workflow-priority-mappings</name><value>wf2:root.b:4,wf2:root:1,wf1:root.b:1,wf2:root.report:15,wf1:root.b:2</value></property>
  <property><name>yarn.scheduler.capacity.workflow-priority-mappings-override.enable</name><value>true</value></property>
  <property><name>yarn.scheduler.capacity.queue-mappings</name><value>u:%user:root.%secondary_group, u:%user:%application, u:ben:b</value></property>
  <property><name>yarn.scheduler.queue-placement-rules.app-name</name><value>report:b,%application:root.%application</value></property>
</configuration>
