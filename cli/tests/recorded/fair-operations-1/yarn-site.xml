<configuration>
  <property><name>yarn.resourcemanager.scheduler.class</name><value>org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler</value></property>
  <property><name>yarn.scheduler.minimum-allocation-mb</name><value>512</value></property>
  <property><name>yarn.cluster.max-application-priority</name><value>10</value></property>
  <property><name>yarn.scheduler.fair.assignmultiple</name><value>true</value></property>
</configuration>
