package dev.sqlguard.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sqlguard.core.Cancellation;
import dev.sqlguard.core.Clearances;
import dev.sqlguard.core.Execution;
import dev.sqlguard.jdbc.Engine;
import dev.sqlguard.jdbc.Queries;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The engine behind a real PgBouncer, which gives each transaction the other of two server sessions. */
class PoolerTest extends PostgresFixture {
    private static final String LEFT = """
            SELECT concat_ws(' ', current_setting('statement_timeout'), (SELECT count(*) FROM pg_prepared_statements))""";

    private Process pooler;
    private int port;

    @BeforeEach
    void startPooler(@TempDir Path folder) throws IOException {
        Optional<Path> program = Stream.of((System.getenv("PATH") + ":/usr/sbin").split(File.pathSeparator))
                .map(directory -> Path.of(directory, "pgbouncer"))
                .filter(Files::isExecutable)
                .findFirst();
        assumeTrue(program.isPresent(), "This test needs pgbouncer on the PATH.");
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        // It refuses to run as root, and reads its files as the user that it becomes.
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxr-xr-x"));
        Path users = Files.writeString(folder.resolve("users"), "\"agent\" \"" + TestServer.PASSWORD + "\"\n");
        Path settings = Files.writeString(folder.resolve("pgbouncer.ini"), """
                [databases]
                postgres = host=127.0.0.1 port=%s
                [pgbouncer]
                listen_addr = 127.0.0.1
                listen_port = %s
                unix_socket_dir =
                auth_type = scram-sha-256
                auth_file = %s
                pool_mode = transaction
                default_pool_size = 2
                server_round_robin = 1
                log_connections = 0
                log_disconnections = 0
                %s
                """.formatted(
                TestServer.port(), port, users, System.getProperty("user.name").equals("root") ? "user = nobody" : ""));
        pooler = new ProcessBuilder(program.get().toString(), settings.toString()).start();
        BufferedReader log = pooler.errorReader();
        assertThat(log.lines().anyMatch(line -> line.contains("process up"))).isTrue();
    }

    @AfterEach
    void stopPooler() {
        if (pooler != null) {
            pooler.destroyForcibly().onExit().join();
        }
    }

    private Connection otherClient() throws Exception {
        Connection connection = DriverManager.getConnection(
                "jdbc:postgresql://127.0.0.1:" + port + "/postgres?prepareThreshold=0", "agent", TestServer.PASSWORD);
        connection.setAutoCommit(false);
        return connection;
    }

    @Test
    void callsWorkOnAnyServerSessionAndLeaveNothingOnIt() throws Exception {
        outside("CREATE TABLE loose (id int)");
        try (Connection one = otherClient();
                Connection other = otherClient();
                Engine pooled = PostgresEngine.open(
                        () -> TestServer.url("agent").replace(":" + TestServer.port() + "/", ":" + port + "/"))) {
            assertBothSessionsAreClean(one, other);
            Set<Object> sessions = new HashSet<>();
            for (long rows = 1; rows <= 4; rows++) {
                try (Execution write = pooled.executor()
                        .run(Clearances.of(rows(5), write("INSERT INTO loose VALUES (1)")), new Cancellation())) {
                    write.commit();
                }
                assertThat(pooled.catalog().current().find(Set.of("loose"))).containsKey("loose");
                assertThat(valueFrom(pooled, "SELECT count(*) FROM loose")).isEqualTo(rows);
                for (int turn = 0; turn < 2; turn++) {
                    assertThat(valueFrom(pooled, "SHOW statement_timeout")).isNotEqualTo("0");
                }
                sessions.add(valueFrom(pooled, "SELECT pg_backend_pid()"));
                sessions.add(valueFrom(pooled, "SELECT pg_backend_pid()"));
            }
            assertThat(sessions).hasSize(2);
            assertBothSessionsAreClean(one, other);
        }
    }

    private static void assertBothSessionsAreClean(Connection one, Connection other) throws Exception {
        assertThat(Queries.<String>one(one, LEFT, row -> row.getString(1))).isEqualTo("0 0");
        assertThat(Queries.<String>one(other, LEFT, row -> row.getString(1))).isEqualTo("0 0");
        one.rollback();
        other.rollback();
    }
}
