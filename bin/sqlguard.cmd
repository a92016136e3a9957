@echo off
rem Starts SQL Guard from an unpacked release, or from a clone in which "mvn package" has run.
setlocal EnableExtensions DisableDelayedExpansion
set "LIB=%~dp0..\lib"
if exist "%~dp0..\guard-cli\pom.xml" set "LIB=%~dp0..\guard-cli\target\dist\lib"
if not exist "%LIB%\" (
    echo sqlguard: the libraries are missing. Unpack the whole zip, or run "mvn package" in a clone. 1>&2
    exit /b 2
)
rem A bare "java" would be sought in the working folder first, where an agent could have put one.
for %%J in (java.exe) do set "JAVA=%%~$PATH:J"
if defined JAVA_HOME set "JAVA=%JAVA_HOME%\bin\java.exe"
if not exist "%JAVA%" (
    echo sqlguard: Java was not found. Install Java 17 or later, or point JAVA_HOME at it. 1>&2
    exit /b 2
)
set "COMPILER=-XX:TieredStopAtLevel=1 -XX:Tier3LoadFeedback=1000"
if "%~1"=="serve" set "COMPILER="
"%JAVA%" -Xlog:disable -Xlog:all=warning:stderr -XX:+DisplayVMOutputToStderr -XX:-UsePerfData -XX:SoftRefLRUPolicyMSPerMB=25 %COMPILER% --enable-native-access=ALL-UNNAMED %JAVA_OPTS% -cp "%LIB%\*" dev.sqlguard.cli.Main %*
exit /b %ERRORLEVEL%
