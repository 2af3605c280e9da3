<configuration>
  <property><name>yarn.resourcemanager.scheduler.class</name><value>org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler</value></property>
  <property><name>yarn.scheduler.minimum-allocation-vcores</name><value>2</value></property>
  <property><name>yarn.scheduler.maximum-allocation-vcores</name><value>32</value></property>
  <property><name>yarn.resource-types.yarn.io/gpu.maximum-allocation</name><value>1</value></property>
</configuration>
