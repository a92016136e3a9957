package dev.sqlguard.audit;

import dev.sqlguard.core.audit.AuditFailure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteErrorCode;

/**
 * The SQLite file of keys and pauses, or that of approvals. It has no write-ahead log: the one file is the whole store,
 * a backup can be moved over it while servers run, and what is deleted lingers nowhere.
 */
final class SmallFile implements Connections {
    private static final int MOST_ANSWERS = 1024;

    private final SqliteFile kind;
    private final Path file;
    private final ReentrantLock turn = new ReentrantLock();
    private @Nullable Connection kept;
    private @Nullable Object identity;
    private @Nullable KeptStatements statements;
    private final Map<Question, List<?>> answers = new HashMap<>();

    private record Question(String sql, Row<?> row, List<@Nullable Object> parameters) {}

    private SmallFile(SqliteFile kind, Path file) {
        this.kind = kind;
        this.file = file;
    }

    /** Makes the file unless it is there. Processes may race here. */
    static synchronized SmallFile open(SqliteFile kind, Path file) throws AuditFailure {
        try {
            if (!kind.exists(file)) {
                OwnerOnly.claim(file);
            }
            try (Connection connection = SqliteFile.connect(file, false)) {
                kind.prepare(connection, file, () -> {
                    if (kind == SqliteFile.KEYS) {
                        Schema.SQLITE.createKeys(connection);
                    } else {
                        Schema.SQLITE.createApprovals(connection);
                    }
                });
            }
            return new SmallFile(kind, file);
        } catch (IOException | SQLException e) {
            throw failure(kind, file, "opened", e);
        }
    }

    @Override
    public <T> T read(Work<T> work) throws AuditFailure {
        return onKeptConnection("read", work);
    }

    /**
     * Each call reads its key and the pauses. An answer is given again only when SQLite has just confirmed that no other
     * connection changed the file since, and keys are never written on this one.
     */
    @Override
    public <T> List<T> select(String sql, Row<T> row, @Nullable Object... parameters) throws AuditFailure {
        if (kind != SqliteFile.KEYS) {
            return Connections.super.select(sql, row, parameters);
        }
        Question question = new Question(sql, row, Arrays.asList(parameters));
        return read(connection -> {
            @SuppressWarnings("unchecked") // The question holds the reader that made the rows.
            List<T> rows = (List<T>) answers.get(question);
            if (rows == null) {
                rows = List.copyOf(Connections.rows(connection, sql, row, parameters));
                if (answers.size() == MOST_ANSWERS) {
                    answers.clear();
                }
                answers.put(question, rows);
            }
            return rows;
        });
    }

    /** Checks the format, and forgets the answers, of a file that is newly opened or that others have changed. */
    private void noticeChanges(Connection connection) throws SQLException, AuditFailure {
        if (statements == null) {
            statements = new KeptStatements(connection);
        }
        if (statements.othersChangedTheFile()) {
            answers.clear();
            try {
                kind.requireFormat(connection, file);
            } catch (AuditFailure refusal) {
                // Otherwise the next read would find no change, and pass.
                close();
                throw refusal;
            }
        }
    }

    private <T> T onKeptConnection(String verb, Work<T> work) throws AuditFailure {
        long start = System.nanoTime();
        turn.lock();
        try {
            // Otherwise each thread in the queue would wait out a locked file in turn.
            if (SqliteFile.hasRunOut(start)) {
                throw new SQLException("", null, SQLiteErrorCode.SQLITE_BUSY.code);
            }
            // SQLite goes on reading a file that was deleted or replaced, in which a revoked key would still work.
            Object present = Appender.identity(Files.readAttributes(file, BasicFileAttributes.class));
            if (kept == null || !present.equals(identity)) {
                close();
                kept = connect();
                identity = present;
            }
            noticeChanges(kept);
            return work.on(kept);
        } catch (IOException | SQLException e) {
            close();
            throw failure(kind, file, verb, e);
        } finally {
            turn.unlock();
        }
    }

    @Override
    public <T> T write(Work<T> work) throws AuditFailure {
        // Every write to a database spends from a budget, while a change of keys is rare and must not hold up reads.
        if (kind == SqliteFile.APPROVALS) {
            return onKeptConnection("written", work);
        }
        try (Connection connection = connect()) {
            return work.on(connection);
        } catch (IOException | SQLException e) {
            throw failure(kind, file, "written", e);
        }
    }

    void close() {
        turn.lock();
        try {
            if (kept != null) {
                kept.close();
            }
        } catch (SQLException e) {
            // It holds no open transaction.
        } finally {
            kept = null;
            statements = null;
            turn.unlock();
        }
    }

    private Connection connect() throws IOException, SQLException, AuditFailure {
        if (!kind.exists(file)) {
            throw new NoSuchFileException(file.toString());
        }
        Connection connection = SqliteFile.connect(file, false);
        try {
            // A commit is the journal's deletion, which only this level syncs.
            Connections.execute(connection, "PRAGMA synchronous = EXTRA");
            Connections.execute(connection, "PRAGMA secure_delete = ON");
            return connection;
        } catch (SQLException e) {
            connection.close();
            throw e;
        }
    }

    private static AuditFailure failure(SqliteFile kind, Path file, String verb, Exception e) {
        String cause = e instanceof NoSuchFileException
                ? "it is gone. Put it back, or restart to begin with an empty one."
                : Failures.cause(e);
        return new AuditFailure("The " + kind.noun() + " " + file + " cannot be " + verb + ": " + cause, e);
    }
}
