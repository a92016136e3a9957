package dev.sqlguard.sqlite;

import dev.sqlguard.core.ExecutionFailure;
import dev.sqlguard.core.Tally;
import dev.sqlguard.jdbc.Call;
import dev.sqlguard.jdbc.Queries;
import dev.sqlguard.jdbc.Session;
import dev.sqlguard.jdbc.Steps;
import dev.sqlguard.policy.Effect;
import dev.sqlguard.policy.Plan;
import dev.sqlguard.policy.catalog.ObjectName;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.sqlite.BusyHandler;
import org.sqlite.SQLiteConnection;
import org.sqlite.SQLiteLimits;

/**
 * One connection to the file. A caller's SQL is only ever prepared: the driver's plain statements have commands of their
 * own, which copy and replace databases.
 */
final class SqliteSession implements Session {
    private static final long LOCK_POLL_NANOS = Duration.ofMillis(5).toNanos();
    /** A file has one lock for all writers, so they get longer than on a server. */
    private static final long MOST_LOCK_POLLS = Duration.ofSeconds(15).toNanos() / LOCK_POLL_NANOS;

    private static final Pattern READS_CHANGES = Pattern.compile("(?i)\\bchanges\\b");
    private static final Pattern SHOWS_PATH =
            Pattern.compile("(?is)\\bpragma_database_list\\b|^\\s*pragma\\b.*\\bdatabase_list\\b");

    private final OpenFile file;
    private final SQLiteConnection connection;
    private final List<Tally.Entry> entries = new ArrayList<>();
    private volatile boolean interrupted;
    private @Nullable RowWatch watch;

    SqliteSession(OpenFile file) throws SQLException {
        this.file = file;
        this.connection = file.connection();
        // Read-only mode alone still lets ATTACH read other files and VACUUM INTO write one.
        connection.setLimit(SQLiteLimits.SQLITE_LIMIT_ATTACHED, 0);
        // Only the driver's flag: its setAutoCommit would begin a transaction now, and another after each commit.
        connection.getConnectionConfig().setAutoCommit(false);
        BusyHandler.setHandler(connection, new BusyHandler() {
            @Override
            protected int callback(int attempts) {
                LockSupport.parkNanos(LOCK_POLL_NANOS);
                return interrupted || (file.writes() && attempts > MOST_LOCK_POLLS) ? 0 : 1;
            }
        });
    }

    @Override
    public Connection connection() {
        return connection;
    }

    OpenFile file() {
        return file;
    }

    @Override
    public boolean serves(Effect effect) {
        return effect != Effect.WRITE;
    }

    @Override
    public void begin(Effect effect, Duration timeout) throws SQLException {
        file.begin();
    }

    @Override
    public void run(Plan.Step step, Call call) throws SQLException, ExecutionFailure {
        Steps.requireInTransaction(step);
        if (SHOWS_PATH.matcher(step.sql()).find()) {
            throw Steps.refusal("database_list would show where the file is. The only database is main.");
        }
        boolean copies = step.changesRows() && Steps.verb(step).equals("create");
        String schema = step.effect() == Effect.WRITE ? "main" : "temp";
        long lastDefinition = copies ? file.lastDefinition(schema) : 0;
        RowWatch watching = watch(step, call, step.changesRows() && !copies);
        try (PreparedStatement statement = prepare(step.sql())) {
            if (statement.execute()) {
                call.rows(statement.getResultSet(), new SqliteRows(statement, file.isUtf8()), call.rest());
            }
        }
        // SQLite counts none of the rows that CREATE TABLE AS writes.
        long copied = copies ? countTablesAfter(schema, lastDefinition) : 0;
        if (step.changesRows()) {
            call.count(copies ? copied : connection.getDatabase().changes());
        }
        if (watching != null) {
            entries.addAll(watching.finish(call.targets()));
        }
    }

    /** Starts counting a step that changes stored rows. */
    private @Nullable RowWatch watch(Plan.Step step, Call call, boolean changesRows) throws SQLException {
        if (step.effect() != Effect.WRITE || !changesRows) {
            if (watch != null && step.effect() != Effect.READ) {
                watch.forget(Set.of("alter", "drop").contains(Steps.verb(step)));
            }
            return null;
        }
        if (watch == null) {
            watch = new RowWatch(connection);
        }
        // Preparing to count sets changes() to zero, so a later write that reads it is prepared for now.
        Optional<Plan.Step> next = call.nextWrite()
                .filter(later -> READS_CHANGES.matcher(later.sql()).find());
        try {
            if (next.isPresent()) {
                watch.foresee(next.get().sql());
            }
        } catch (SQLException notYetValid) {
            // It fails in its own turn, if it still does then.
        }
        watch.start(step.sql());
        return watch;
    }

    @Override
    public Tally weigh(Call call) {
        return new Tally(entries, List.of());
    }

    @Override
    public boolean hasRows(ObjectName table, long rows) throws SQLException {
        // A table that the batch itself creates is not there yet.
        return !Queries.list(
                                connection,
                                "SELECT 1 FROM main.sqlite_master WHERE type = 'table' AND name = ?",
                                row -> true,
                                table.name())
                        .isEmpty()
                && RowWatch.rowsUpTo(connection, table, rows) >= rows;
    }

    @Override
    public List<String> explain(Plan plan) throws SQLException, ExecutionFailure {
        List<String> lines = new ArrayList<>();
        Map<Integer, Integer> depths = new HashMap<>();
        try (PreparedStatement statement =
                        prepare("EXPLAIN QUERY PLAN " + plan.steps().get(0).sql());
                ResultSet row = statement.executeQuery()) {
            while (row.next()) {
                int depth = depths.getOrDefault(row.getInt("parent"), -1) + 1;
                depths.put(row.getInt("id"), depth);
                lines.add("  ".repeat(depth) + row.getString("detail"));
            }
        }
        return lines;
    }

    @Override
    public void commit() throws SQLException {
        Queries.execute(connection, "COMMIT");
    }

    @Override
    public void rollback() throws SQLException {
        Queries.execute(connection, "ROLLBACK");
    }

    @Override
    public boolean clean() {
        return file.isKept();
    }

    /** Synchronized with closing, since interrupting a closed connection would touch freed memory. */
    @Override
    public synchronized void interrupt() throws SQLException {
        interrupted = true;
        if (!connection.isClosed()) {
            connection.getDatabase().interrupt();
        }
    }

    @Override
    public void abort() throws SQLException {
        interrupt();
    }

    @Override
    public synchronized void close() throws SQLException {
        connection.close();
    }

    private PreparedStatement prepare(String sql) throws SQLException, ExecutionFailure {
        PreparedStatement statement = connection.prepareStatement(sql);
        // SQLite would quietly take each one for NULL.
        if (statement.getParameterMetaData().getParameterCount() > 0) {
            statement.close();
            throw Steps.refusal("The statement has a parameter with no value. Write the value into the SQL.");
        }
        return statement;
    }

    private long countTablesAfter(String schema, long definition) throws SQLException {
        String created = "SELECT name FROM " + schema + ".sqlite_master WHERE type = 'table' AND rowid > ?";
        long rows = 0;
        for (String table : Queries.list(connection, created, row -> row.getString(1), definition)) {
            String count = "SELECT count(*) FROM " + schema + "." + Definition.quote(table);
            long copied = Queries.one(connection, count, row -> row.getLong(1));
            if (schema.equals("main")) {
                RowWatch.add(entries, table, Tally.Kind.WRITTEN, copied);
            }
            rows += copied;
        }
        return rows;
    }
}
