package dev.sqlguard.sqlserver;

import dev.sqlguard.core.Cancellation;
import dev.sqlguard.core.discovery.CatalogSource;
import dev.sqlguard.core.discovery.Description;
import dev.sqlguard.core.discovery.Listing;
import dev.sqlguard.jdbc.Queries;
import dev.sqlguard.jdbc.Sessions;
import dev.sqlguard.jdbc.UsableTables;
import dev.sqlguard.policy.catalog.Catalog;
import dev.sqlguard.policy.catalog.ObjectName;
import dev.sqlguard.policy.catalog.SchemaObject;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Asks the server about just the names in hand, each time, so that nothing is stale and the schema's size is moot. */
final class SqlServerCatalog implements CatalogSource {
    // Names are compared in the catalog's collation, which in a contained database is not the database's own.
    private static final String CONTEXT = "SELECT DB_NAME(), COALESCE(SCHEMA_NAME(), 'dbo'),"
            + " (SELECT COUNT(*) FROM sys.schemas WHERE name = N'dbo' AND name = N'DBO')";
    private static final String LIST = "SELECT SCHEMA_NAME(o.schema_id), o.name, o.type FROM sys.objects AS o"
            + " WHERE o.is_ms_shipped = 0 AND o.type <> 'SO' AND o.type IN " + ObjectTypes.ALL
            + " AND NOT EXISTS (SELECT 1 FROM sys.extended_properties AS p WHERE p.class = 1"
            + " AND p.major_id = o.object_id AND p.name = N'microsoft_database_tools_support')"
            + " AND " + Permissions.USABLE + " = 1";

    private final Sessions<SqlServerSession> sessions;
    private final UsableTables usableTables = new UsableTables();

    private record Context(String database, String defaultSchema, boolean caseSensitive) {}

    SqlServerCatalog(Sessions<SqlServerSession> sessions) {
        this.sessions = sessions;
    }

    @Override
    public Catalog current(Duration timeout, Cancellation cancellation) {
        return new Current(timeout, cancellation);
    }

    @Override
    public List<Listing> list() {
        return sessions.lookUp(session -> Queries.list(
                session.connection(),
                LIST,
                row -> new Listing(
                        new ObjectName(row.getString(1), row.getString(2)), ObjectTypes.kind(row.getString(3)))));
    }

    @Override
    public Optional<Description> describe(SchemaObject object) {
        return sessions.lookUp(session -> Describer.describe(session.connection(), object));
    }

    private final class Current implements Catalog {
        private final Duration timeout;
        private final Cancellation cancellation;
        private @Nullable Context context;

        Current(Duration timeout, Cancellation cancellation) {
            this.timeout = timeout;
            this.cancellation = cancellation;
        }

        @Override
        public String database() {
            return context().database();
        }

        /** Some system procedures and functions need no schema, so sys comes last. */
        @Override
        public List<String> searchPath() {
            return Stream.of(context().defaultSchema(), "dbo", "sys").distinct().toList();
        }

        @Override
        public boolean caseSensitive() {
            return context().caseSensitive();
        }

        @Override
        public Map<String, List<SchemaObject>> find(Set<String> names) {
            if (names.isEmpty()) {
                return Map.of();
            }
            return sessions.lookUp(timeout, cancellation, session -> {
                context(session);
                return NameLookup.find(session.connection(), names);
            });
        }

        @Override
        public List<ObjectName> usableTables() {
            return usableTables.of(SqlServerCatalog.this);
        }

        private Context context() {
            return context == null ? sessions.lookUp(timeout, cancellation, this::context) : context;
        }

        private Context context(SqlServerSession session) throws SQLException {
            if (context == null) {
                context = Queries.one(
                        session.connection(),
                        CONTEXT,
                        row -> new Context(row.getString(1), row.getString(2), row.getInt(3) == 0));
            }
            return context;
        }
    }
}
