<configuration>
  </configuration>
