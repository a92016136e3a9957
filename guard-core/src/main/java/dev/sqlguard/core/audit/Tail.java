package dev.sqlguard.core.audit;

import java.util.Collections;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * What some records changed. A call comes again each time that its outcome changes.
 *
 * @param calls by the number of the record that holds their outcome
 * @param cursor where to go on from; unchanged when there was nothing new
 * @param pruned how many records right after the earlier cursor are no longer in the log
 */
public record Tail(SortedMap<Long, AuditEntry> calls, List<EventEntry> events, long cursor, long pruned) {
    public Tail {
        calls = Collections.unmodifiableSortedMap(new TreeMap<>(calls));
        events = List.copyOf(events);
    }
}
