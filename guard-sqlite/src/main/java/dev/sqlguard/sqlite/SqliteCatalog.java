package dev.sqlguard.sqlite;

import dev.sqlguard.core.Cancellation;
import dev.sqlguard.core.discovery.CatalogSource;
import dev.sqlguard.core.discovery.Description;
import dev.sqlguard.core.discovery.Listing;
import dev.sqlguard.jdbc.NameCache;
import dev.sqlguard.jdbc.Queries;
import dev.sqlguard.jdbc.Sessions;
import dev.sqlguard.jdbc.UsableTables;
import dev.sqlguard.policy.catalog.Catalog;
import dev.sqlguard.policy.catalog.ObjectName;
import dev.sqlguard.policy.catalog.SchemaObject;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteErrorCode;
import org.sqlite.SQLiteException;

/** The schema of the file. SQLite has no privileges, so everything in it is usable. */
final class SqliteCatalog implements CatalogSource {
    private final Sessions<SqliteSession> sessions;
    private final UsableTables usable = new UsableTables();
    private final NameCache cache = new NameCache();

    SqliteCatalog(Sessions<SqliteSession> sessions) {
        this.sessions = sessions;
    }

    @Override
    public Catalog current(Duration timeout, Cancellation cancellation) {
        return new View(timeout, cancellation);
    }

    @Override
    public List<Listing> list() {
        return sessions.lookUp(session -> {
            SchemaIndex index = session.file().index();
            return index.all()
                    .filter(entry -> index.origin(entry) == SchemaObject.Origin.USER)
                    .map(entry -> new Listing(SchemaIndex.named(entry.name()), entry.kind()))
                    .toList();
        });
    }

    @Override
    public Optional<Description> describe(SchemaObject object) {
        return sessions.lookUp(session -> new SqliteDescriber(
                        session.connection(), session.file().index())
                .describe(object.name().name()));
    }

    /** Asks a table-valued pragma about one object. A broken view, or a virtual table with no module, has no answer. */
    static <T> List<T> pragma(Connection connection, String sql, Queries.Mapper<T> mapper, String name)
            throws SQLException {
        try {
            return Queries.list(connection, sql, mapper, name);
        } catch (SQLiteException error) {
            if (SqliteConnector.primary(error) != SQLiteErrorCode.SQLITE_ERROR) {
                throw error;
            }
            return List.of();
        }
    }

    private final class View implements Catalog {
        private final Duration timeout;
        private final Cancellation cancellation;
        private @Nullable String stamp;

        View(Duration timeout, Cancellation cancellation) {
            this.timeout = timeout;
            this.cancellation = cancellation;
        }

        @Override
        public String database() {
            return "main";
        }

        @Override
        public List<String> searchPath() {
            return List.of("main");
        }

        @Override
        public boolean caseSensitive() {
            return false;
        }

        @Override
        public Map<String, List<SchemaObject>> find(Set<String> names) {
            Map<String, List<SchemaObject>> found = cache.stamped(names, stamp);
            if (found.size() < names.size()) {
                found = sessions.lookUp(timeout, cancellation, session -> read(session, names));
            }
            found.values().removeIf(List::isEmpty);
            return found;
        }

        private Map<String, List<SchemaObject>> read(SqliteSession session, Set<String> names) throws SQLException {
            stamp = session.file().digest();
            Map<String, List<SchemaObject>> found = cache.stamped(names, stamp);
            for (String name : names) {
                if (!found.containsKey(name)) {
                    List<SchemaObject> objects =
                            new NameLookup(session.connection(), session.file().index()).find(name);
                    cache.keep(name, stamp, "", objects);
                    found.put(name, objects);
                }
            }
            return found;
        }

        @Override
        public List<ObjectName> usableTables() {
            return usable.of(SqliteCatalog.this);
        }
    }
}
