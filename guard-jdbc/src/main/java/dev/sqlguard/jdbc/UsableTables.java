package dev.sqlguard.jdbc;

import dev.sqlguard.core.discovery.CatalogSource;
import dev.sqlguard.core.discovery.Listing;
import dev.sqlguard.policy.catalog.ObjectKind;
import dev.sqlguard.policy.catalog.ObjectName;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The names behind {@code Catalog.usableTables()}, kept briefly, since mistakes come in runs. Thread-safe. */
public final class UsableTables {
    private static final Duration FRESH = Duration.ofSeconds(3);
    private static final Set<ObjectKind> KINDS = Set.of(ObjectKind.TABLE, ObjectKind.VIEW, ObjectKind.SYNONYM);

    private volatile @Nullable Snapshot last;

    private record Snapshot(List<ObjectName> names, long taken) {}

    public List<ObjectName> of(CatalogSource source) {
        Snapshot snapshot = last;
        if (snapshot == null || System.nanoTime() - snapshot.taken() > FRESH.toNanos()) {
            List<ObjectName> names = source.list().stream()
                    .filter(listing -> KINDS.contains(listing.kind()))
                    .map(Listing::name)
                    .toList();
            snapshot = new Snapshot(names, System.nanoTime());
            last = snapshot;
        }
        return snapshot.names();
    }
}
