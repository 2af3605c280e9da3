<configuration>
  <property><name>yarn.resource-types</name><value>yarn.io/gpu,licence</value></property>
</configuration>
