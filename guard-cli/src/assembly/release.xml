<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>release</id>
  <formats>
    <format>zip</format>
  </formats>
  <fileSets>
    <fileSet>
      <directory>${project.basedir}/../bin</directory>
      <outputDirectory>bin</outputDirectory>
      <fileMode>0755</fileMode>
    </fileSet>
    <fileSet>
      <directory>${project.build.directory}/dist/lib</directory>
      <outputDirectory>lib</outputDirectory>
      <fileMode>0644</fileMode>
    </fileSet>
    <fileSet>
      <directory>${project.basedir}/../config</directory>
      <outputDirectory>config</outputDirectory>
      <fileMode>0644</fileMode>
      <includes>
        <include>sqlguard.schema.json</include>
      </includes>
    </fileSet>
    <fileSet>
      <directory>${project.basedir}/src/assembly/files</directory>
      <outputDirectory></outputDirectory>
      <fileMode>0644</fileMode>
    </fileSet>
    <!-- Messages name pages of the manual. -->
    <fileSet>
      <directory>${project.basedir}/../docs</directory>
      <outputDirectory>docs</outputDirectory>
      <fileMode>0644</fileMode>
    </fileSet>
  </fileSets>
</assembly>
