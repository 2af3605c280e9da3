<configuration>
  <property><name>yarn.scheduler.capacity.maximum-am-resource-percent</name><value>0.3</value></property>
  <property><name>yarn.scheduler.capacity.root.queues</name><value>a,b</value></property>
  <property><name>yarn.scheduler.capacity.root.a.capacity</name><value>75</value></property>
  <property><name>yarn.scheduler.capacity.root.b.capacity</name><value>25</value></property>
  <property><name>yarn.scheduler.capacity.root.a.user-limit-factor</name><value>-1</value></property>
  <property><name>yarn.scheduler.capacity.root.b.user-limit-factor</name><value>100</value></property>
</configuration>
