package dev.sqlguard.core.audit;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Some calls, newest first. A page that is not full and has a cursor ran out of time: older calls may still match.
 *
 * @param next where to go on from: every call with this id or a higher one was searched. Absent when all were
 * @param first the number of the log's oldest record
 * @param last the number of its newest
 */
public record CallPage(List<AuditEntry> calls, @Nullable Long next, long first, long last) {
    public static final CallPage EMPTY = new CallPage(List.of(), null, 1, 0);

    public CallPage {
        calls = List.copyOf(calls);
    }

    /** How much of the log lies behind the search, rounded down. */
    public long percentSearched() {
        return next == null ? 100 : 100 * (last + 1 - next) / (last + 1 - first);
    }
}
