<!-- Neo4j with Graph Data Science (GPL-3), for peers_gds.py. Maven resolves them together, so each library has one version. -->
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>cflp-graph</groupId>
  <artifactId>peers</artifactId>
  <version>0</version>
  <properties>
    <gds>2.13.9</gds>
  </properties>
  <dependencies>
    <dependency><groupId>org.neo4j</groupId><artifactId>neo4j</artifactId><version>5.26.30</version></dependency>
    <dependency><groupId>org.neo4j.gds</groupId><artifactId>proc</artifactId><version>${gds}</version></dependency>
    <dependency><groupId>org.neo4j.gds</groupId><artifactId>proc-sysinfo</artifactId><version>${gds}</version></dependency>
    <dependency><groupId>org.neo4j.gds</groupId><artifactId>opengds-extension</artifactId><version>${gds}</version></dependency>
    <dependency><groupId>org.neo4j.gds</groupId><artifactId>open-model-catalog</artifactId><version>${gds}</version></dependency>
    <dependency><groupId>org.neo4j.gds</groupId><artifactId>open-write-services</artifactId><version>${gds}</version></dependency>
  </dependencies>
</project>
