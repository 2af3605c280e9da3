<configuration>
  <property><name>yarn.resourcemanager.scheduler.class</name><value>org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler</value></property>
  <property><name>yarn.resourcemanager.nodemanagers.heartbeat-interval-ms</name><value>500</value></property>
  <property><name>yarn.acl.enable</name><value>true</value></property>
  <property><name>yarn.admin.acl</name><value>admin science</value></property>
  <property><name>yarn.resourcemanager.application-timeouts.monitor.interval-ms</name><value>7000</value></property>
  <property><name>yarn.resourcemanager.am.max-attempts</name><value>3</value></property>
  <property><name>yarn.scheduler.maximum-allocation-mb</name><value>12288</value></property>
  <property><name>yarn.cluster.max-application-priority</name><value>10</value></property>
</configuration>
