package dev.sqlguard.postgres;

import dev.sqlguard.jdbc.Queries;
import java.sql.SQLException;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.postgresql.core.BaseConnection;

/**
 * What the server would give this login, read once for each connection.
 *
 * @param statementTimeout in milliseconds; 0 for none
 * @param lockTimeout likewise
 * @param exclusive whether the server's session is this connection's alone, and the login may use what cleans it
 */
record SessionDefaults(String timeZone, long statementTimeout, long lockTimeout, boolean exclusive) {
    private static final Pattern ZONE_OPTION = Pattern.compile("(?i)(?:-c\\s*|--)timezone=(\\S+)");

    // The driver replaces the session's zone with this machine's, and only a superuser can then see the one in
    // postgresql.conf. initdb writes the same zone for log_timezone, which anyone can see.
    private static final String QUERY = """
            SELECT coalesce(
                (SELECT pg_catalog.substr(entry, 10)
                 FROM pg_catalog.pg_db_role_setting s, pg_catalog.unnest(s.setconfig) entry
                 WHERE entry ILIKE 'timezone=%'
                   AND s.setdatabase IN (0, (SELECT oid FROM pg_catalog.pg_database
                                             WHERE datname = pg_catalog.current_database()))
                   AND s.setrole IN (0, (SELECT oid FROM pg_catalog.pg_roles WHERE rolname = session_user))
                 ORDER BY s.setrole DESC, s.setdatabase DESC LIMIT 1),
                pg_catalog.current_setting('log_timezone')),
              extract(epoch FROM pg_catalog.current_setting('statement_timeout')::interval)::float8 * 1000,
              extract(epoch FROM pg_catalog.current_setting('lock_timeout')::interval)::float8 * 1000,
              pg_catalog.pg_backend_pid(),
              pg_catalog.has_function_privilege('pg_catalog.pg_advisory_unlock_all()', 'EXECUTE')
                AND pg_catalog.has_function_privilege('pg_catalog.pg_prepared_statement()', 'EXECUTE')""";

    static SessionDefaults read(BaseConnection connection, PostgresAddress address) throws SQLException {
        Matcher option = ZONE_OPTION.matcher(address.properties().getOrDefault("options", ""));
        String asked = option.find() ? option.group(1) : null;
        return Queries.one(
                connection,
                QUERY,
                row -> new SessionDefaults(
                        asked == null ? row.getString(1) : asked,
                        Math.round(row.getDouble(2)),
                        Math.round(row.getDouble(3)),
                        // A pooler that shares sessions must make up the number by which a client cancels.
                        row.getInt(4) == connection.getBackendPID() && row.getBoolean(5)));
    }

    /** The guard's timeout in milliseconds, or the administrator's where that is shorter. */
    long statementTimeoutWithin(Duration timeout) {
        return shorter(timeout, statementTimeout);
    }

    long lockTimeoutWithin(Duration timeout) {
        return shorter(timeout, lockTimeout);
    }

    private static long shorter(Duration timeout, long own) {
        long millis = Math.min(timeout.toMillis(), Integer.MAX_VALUE);
        return own == 0 ? millis : Math.min(millis, own);
    }
}
