package dev.sqlguard.core.discovery;

import dev.sqlguard.core.Cancellation;
import dev.sqlguard.policy.catalog.Catalog;
import dev.sqlguard.policy.catalog.SchemaObject;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * Reads one database's schema as its login sees it. Implementations are thread-safe and bound their own time. Every
 * method, and those of the catalog, throws {@link CatalogFailure} when the database cannot answer.
 */
public interface CatalogSource {
    /** The time for a lookup, where no call sets one. */
    Duration PATIENCE = Duration.ofSeconds(15);

    /**
     * The catalog for one decision. It may come from a cache, but never one that has not been checked just now. The
     * timeout and the cancellation also end a lookup that waits for a lock.
     */
    Catalog current(Duration timeout, Cancellation cancellation);

    /** The same, outside a call. */
    default Catalog current() {
        return current(PATIENCE, new Cancellation());
    }

    /**
     * The user's tables, views, synonyms, procedures and functions that the caller can use, in any order, without
     * partitions or the objects of the engine and its extensions. Overloads count once.
     */
    List<Listing> list();

    /** Describes an object that the catalog gave; empty if it has gone since. */
    Optional<Description> describe(SchemaObject object);

    /** What this one narrows, if it does. It is for the audit log's real reasons, and never for an answer. */
    default Optional<CatalogSource> wider() {
        return Optional.empty();
    }
}
