<configuration>
  <property><name>yarn.resourcemanager.scheduler.class</name><value>org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler</value></property>
  <property><name>yarn.scheduler.fair.assignmultiple</name><value>true</value></property>
  <property><name>yarn.scheduler.fair.locality.threshold.node</name><value>0.3</value></property>
  <property><name>yarn.scheduler.fair.locality.threshold.rack</name><value>0.3</value></property>
</configuration>
