<configuration>
  <property><name>yarn.resourcemanager.scheduler.class</name><value>org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler</value></property>
  <property><name>yarn.scheduler.increment-allocation-mb</name><value>500</value></property>
  <property><name>yarn.scheduler.fair.assignmultiple</name><value>true</value></property>
  <property><name>yarn.scheduler.fair.dynamic.max.assign</name><value>false</value></property>
  <property><name>yarn.scheduler.fair.max.assign</name><value>3</value></property>
</configuration>
