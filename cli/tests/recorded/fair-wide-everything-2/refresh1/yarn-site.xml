<configuration>
  <property><name>yarn.resourcemanager.scheduler.class</name><value>org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler</value></property>
  <property><name>yarn.scheduler.maximum-allocation-vcores</name><value>32</value></property>
  <property><name>yarn.scheduler.maximum-allocation-mb</name><value>7168</value></property>
  <property><name>yarn.cluster.max-application-priority</name><value>3</value></property>
  <property><name>yarn.scheduler.fair.assignmultiple</name><value>true</value></property>
</configuration>
