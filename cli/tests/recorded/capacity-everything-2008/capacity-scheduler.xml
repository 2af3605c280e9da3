<configuration>
  <property><name>yarn.scheduler.capacity.maximum-am-resource-percent</name><value>0.3</value></property>
  <property><name>yarn.scheduler.capacity.resource-calculator</name><value>org.apache.hadoop.yarn.util.resource.DominantResourceCalculator</value></property>
  <property><name>yarn.scheduler.capacity.node-locality-delay</name><value>2</value></property>
  <property><name>yarn.scheduler.capacity.rack-locality-additional-delay</name><value>0</value></property>
  <property><name>yarn.scheduler.capacity.root.queues</name><value>a,b</value></property>
  <property><name>yarn.scheduler.capacity.root.a.capacity</name><value>30</value></property>
  <property><name>yarn.scheduler.capacity.root.b.capacity</name><value>70</value></property>
  <property><name>yarn.scheduler.capacity.root.accessible-node-labels.x.capacity</name><value>100</value></property>
  <property><name>yarn.scheduler.capacity.root.a.accessible-node-labels</name><value>x,y</value></property>
  <property><name>yarn.scheduler.capacity.root.a.accessible-node-labels.x.capacity</name><value>15</value></property>
  <property><name>yarn.scheduler.capacity.root.b.accessible-node-labels</name><value>x,y</value></property>
  <property><name>yarn.scheduler.capacity.root.b.accessible-node-labels.x.capacity</name><value>85</value></property>
  <property><name>yarn.scheduler.capacity.root.accessible-node-labels.y.capacity</name><value>100</value></property>
  <property><name>yarn.scheduler.capacity.root.a.accessible-node-labels.y.capacity</name><value>10</value></property>
  <property><name>yarn.scheduler.capacity.root.b.accessible-node-labels.y.capacity</name><value>90</value></property>
  <property><name>yarn.scheduler.capacity.root.a.user-limit-factor</name><value>2</value></property>
  <property><name>yarn.scheduler.capacity.root.a.minimum-user-limit-percent</name><value>50</value></property>
  <property><name>yarn.scheduler.capacity.root.a.maximum-am-resource-percent</name><value>0.05</value></property>
  <property><name>yarn.scheduler.capacity.root.a.user-settings.ana.weight</name><value>1.5</value></property>
  <property><name>yarn.scheduler.capacity.root.a.ordering-policy</name><value>fair</value></property>
  <property><name>yarn.scheduler.capacity.root.b.user-limit-factor</name><value>10</value></property>
  <property><name>yarn.scheduler.capacity.root.b.minimum-user-limit-percent</name><value>33</value></property>
  <property><name>yarn.scheduler.capacity.root.b.maximum-applications</name><value>4</value></property>
  <property><name>yarn.scheduler.capacity.queue-mappings</name><value>u:ana:root.a,g:ops:root.b,g:science:root.a</value></property>
  <property><name>yarn.scheduler.capacity.root.acl_submit_applications</name><value> </value></property>
  <property><name>yarn.scheduler.capacity.root.acl_administer_queue</name><value> </value></property>
  <property><name>yarn.scheduler.capacity.root.a.acl_submit_applications</name><value>*</value></property>
  <property><name>yarn.scheduler.capacity.root.b.acl_submit_applications</name><value>*</value></property>
  <property><name>yarn.scheduler.capacity.root.users.acl_submit_applications</name><value>*</value></property>
  <property><name>yarn.scheduler.capacity.root.b.acl_application_max_priority</name><value>[user=ana max_priority=5 default_priority=2][user=eli group=ops max_priority=2 default_priority=0]</value></property>
</configuration>
