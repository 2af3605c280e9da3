<?xml version="1.0" encoding="UTF-8"?>
<!-- Three teams on one cluster. -->
<configuration>

  <!-- The whole cluster -->
  <property>
    <name>yarn.scheduler.capacity.resource-calculator</name>
    <value>org.apache.hadoop.yarn.util.resource.DominantResourceCalculator</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.maximum-am-resource-percent</name>
    <value>0.2</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.node-locality-delay</name>
    <value>24</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.queues</name>
    <value>production,analytics,science</value>
  </property>

  <!-- Hourly pipelines, which may borrow the whole cluster -->
  <property>
    <name>yarn.scheduler.capacity.root.production.capacity</name>
    <value>45</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.production.maximum-capacity</name>
    <value>100</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.production.user-limit-factor</name>
    <value>3</value>
  </property>

  <!-- Analysts: short queries that share evenly, and scheduled reports -->
  <property>
    <name>yarn.scheduler.capacity.root.analytics.capacity</name>
    <value>30</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.analytics.maximum-capacity</name>
    <value>70</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.analytics.queues</name>
    <value>adhoc,reports</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.analytics.adhoc.capacity</name>
    <value>40</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.analytics.adhoc.user-limit-factor</name>
    <value>1</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.analytics.adhoc.minimum-user-limit-percent</name>
    <value>25</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.analytics.adhoc.ordering-policy</name>
    <value>fair</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.analytics.reports.capacity</name>
    <value>60</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.analytics.reports.user-limit-factor</name>
    <value>2</value>
  </property>

  <!-- Long training jobs, capped because they give nothing back for an hour -->
  <property>
    <name>yarn.scheduler.capacity.root.science.capacity</name>
    <value>25</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.science.maximum-capacity</name>
    <value>35</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.science.user-limit-factor</name>
    <value>2</value>
  </property>
</configuration>
