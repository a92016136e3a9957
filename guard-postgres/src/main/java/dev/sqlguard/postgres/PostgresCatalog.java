package dev.sqlguard.postgres;

import dev.sqlguard.core.Cancellation;
import dev.sqlguard.core.discovery.CatalogSource;
import dev.sqlguard.core.discovery.Description;
import dev.sqlguard.core.discovery.Listing;
import dev.sqlguard.jdbc.NameCache;
import dev.sqlguard.jdbc.Queries;
import dev.sqlguard.jdbc.Sessions;
import dev.sqlguard.jdbc.UsableTables;
import dev.sqlguard.policy.catalog.Catalog;
import dev.sqlguard.policy.catalog.ObjectKind;
import dev.sqlguard.policy.catalog.ObjectName;
import dev.sqlguard.policy.catalog.SchemaObject;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Answers from a cache that is proved for each decision: as a whole when no transaction has committed since, and
 * otherwise name by name.
 */
final class PostgresCatalog implements CatalogSource {
    /** More than a pool holds. */
    private static final int MOST_OUTDATED = 16;

    private static final String LIST = """
            SELECT n.nspname, c.relname, %s
            FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
            WHERE c.relkind IN ('r', 'p', 'f', 'v', 'm') AND c.relpersistence <> 't' AND NOT c.relispartition
              AND %s = 'USER' AND %s
            UNION
            SELECT n.nspname, p.proname, %s
            FROM pg_proc p JOIN pg_namespace n ON n.oid = p.pronamespace
            WHERE p.prorettype NOT IN ('trigger'::regtype, 'event_trigger'::regtype)
              AND NOT pg_is_other_temp_schema(n.oid) AND %s = 'USER' AND %s""".formatted(
                    CatalogSql.RELATION_KIND,
                    CatalogSql.origin("pg_class", "c.oid"),
                    CatalogSql.RELATION_USABLE,
                    CatalogSql.ROUTINE_KIND,
                    CatalogSql.origin("pg_proc", "p.oid"),
                    CatalogSql.ROUTINE_USABLE);

    private final Sessions<PostgresSession> sessions;
    private final UsableTables usable = new UsableTables();
    private final NameCache cache = new NameCache();
    private volatile String currentSettings = "";
    private volatile @Nullable String lastStamp;
    /** Whether something committed between the last two decisions, and so probably will before the next. */
    private volatile boolean busy;

    PostgresCatalog(Sessions<PostgresSession> sessions) {
        this.sessions = sessions;
    }

    @Override
    public Catalog current(Duration timeout, Cancellation cancellation) {
        return new View(timeout, cancellation);
    }

    @Override
    public List<Listing> list() {
        return sessions.lookUp(session -> Queries.list(
                CatalogSql.isolated(session),
                LIST,
                row -> new Listing(CatalogSql.name(row, 1), ObjectKind.valueOf(row.getString(3)))));
    }

    @Override
    public Optional<Description> describe(SchemaObject object) {
        return sessions.lookUp(session -> new PostgresDescriber(CatalogSql.isolated(session)).describe(object));
    }

    /** The standpoint of a session that has the role's present search path. Older sessions are closed on the way. */
    private Standpoint standpoint(Duration timeout, Cancellation cancellation) {
        Optional<Standpoint> found = currentSettings.isEmpty()
                ? Optional.empty()
                : Optional.of(sessions.glance(timeout, cancellation, Standpoint::read))
                        .filter(standpoint -> standpoint.settings().equals(currentSettings));
        for (int closed = 0; found.isEmpty(); closed++) {
            // A pooler can go on lending the same old session, and then its path is the one that counts.
            boolean mayClose = closed < MOST_OUTDATED;
            found = sessions.lookUp(timeout, cancellation, session -> {
                Standpoint standpoint = Standpoint.read(session);
                if (mayClose && !standpoint.settings().equals(currentSettings) && Standpoint.isOutdated(session)) {
                    session.close();
                    return Optional.empty();
                }
                currentSettings = standpoint.settings();
                return Optional.of(standpoint);
            });
        }
        return found.get();
    }

    /** Reads the names anew, and keeps the answers that the marks from before the read vouch for. */
    private Map<String, List<SchemaObject>> read(
            PostgresSession session, Map<String, String> before, Standpoint standpoint) throws SQLException {
        Map<String, List<SchemaObject>> found = NameLookup.find(session, before.keySet());
        // A change during the read could later be undone, and the old marks would then vouch for the wrong answer.
        NameLookup.marks(session, before.keySet()).forEach((name, marks) -> {
            if (marks.equals(before.get(name))) {
                cache.keep(name, standpoint.stamp(), marks, found.getOrDefault(name, List.of()));
            }
        });
        return found;
    }

    private static Map<String, List<SchemaObject>> present(Map<String, List<SchemaObject>> found) {
        found.values().removeIf(List::isEmpty);
        return found;
    }

    private final class View implements Catalog {
        private final Duration timeout;
        private final Cancellation cancellation;
        private @Nullable Standpoint standpoint;

        View(Duration timeout, Cancellation cancellation) {
            this.timeout = timeout;
            this.cancellation = cancellation;
        }

        @Override
        public String database() {
            return known().database();
        }

        @Override
        public List<String> searchPath() {
            return known().searchPath();
        }

        @Override
        public String pathSetting() {
            return known().pathSetting();
        }

        @Override
        public boolean caseSensitive() {
            return false;
        }

        @Override
        public Map<String, List<SchemaObject>> find(Set<String> names) {
            if (names.isEmpty()) {
                return Map.of();
            }
            if (standpoint == null && busy) {
                NameLookup.Proof proof = proof(names);
                if (proof.standpoint().settings().equals(currentSettings)) {
                    adopt(proof.standpoint());
                    return present(answers(proof));
                }
            }
            Map<String, List<SchemaObject>> found = cache.stamped(names, known().stamp());
            Set<String> unproved = new HashSet<>(names);
            unproved.removeAll(found.keySet());
            if (!unproved.isEmpty()) {
                found.putAll(answers(proof(unproved)));
            }
            return present(found);
        }

        @Override
        public List<ObjectName> usableTables() {
            return usable.of(PostgresCatalog.this);
        }

        private NameLookup.Proof proof(Set<String> names) {
            return sessions.glance(timeout, cancellation, session -> NameLookup.proof(session, names));
        }

        private Map<String, List<SchemaObject>> answers(NameLookup.Proof proof) {
            Map<String, List<SchemaObject>> found = new HashMap<>();
            Map<String, String> changed = new HashMap<>();
            proof.marks().forEach((name, marks) -> {
                List<SchemaObject> kept = cache.renew(name, proof.standpoint().stamp(), marks);
                if (kept == null) {
                    changed.put(name, marks);
                } else {
                    found.put(name, kept);
                }
            });
            if (!changed.isEmpty()) {
                found.putAll(
                        sessions.lookUp(timeout, cancellation, session -> read(session, changed, proof.standpoint())));
            }
            return found;
        }

        private Standpoint known() {
            return standpoint == null ? adopt(standpoint(timeout, cancellation)) : standpoint;
        }

        private Standpoint adopt(Standpoint read) {
            String stamp = read.stamp();
            busy = stamp == null || !stamp.equals(lastStamp);
            lastStamp = stamp;
            standpoint = read;
            return read;
        }
    }
}
