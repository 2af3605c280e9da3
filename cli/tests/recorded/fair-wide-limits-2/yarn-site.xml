<configuration>
  <property><name>yarn.resourcemanager.scheduler.class</name><value>org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler</value></property>
  <property><name>yarn.scheduler.minimum-allocation-mb</name><value>1000</value></property>
  <property><name>yarn.resource-types.yarn.io/gpu.maximum-allocation</name><value>4</value></property>
  <property><name>yarn.resource-types.licence.maximum-allocation</name><value>4</value></property>
</configuration>
