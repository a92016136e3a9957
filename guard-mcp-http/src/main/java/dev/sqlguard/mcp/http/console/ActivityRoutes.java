package dev.sqlguard.mcp.http.console;

import dev.sqlguard.core.Credential;
import dev.sqlguard.core.approval.ApprovalFailure;
import dev.sqlguard.core.approval.ApprovalText;
import dev.sqlguard.core.audit.AuditEntry;
import dev.sqlguard.core.audit.AuditFailure;
import dev.sqlguard.core.audit.AuditHistory;
import dev.sqlguard.core.audit.BadFilter;
import dev.sqlguard.core.audit.Call;
import dev.sqlguard.core.audit.CallFilter;
import dev.sqlguard.core.audit.CallPage;
import dev.sqlguard.core.audit.EventEntry;
import dev.sqlguard.core.audit.Outcome;
import dev.sqlguard.core.audit.Overview;
import dev.sqlguard.mcp.http.Refused;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** The audit log's calls, counted, listed and one at a time, and its events. */
final class ActivityRoutes {
    private static final int PAGE = 50;
    private static final Map<String, Range> RANGES = Map.of(
            "1h", new Range(Duration.ofMinutes(1), 60),
            "24h", new Range(Duration.ofHours(1), 24),
            "7d", new Range(Duration.ofHours(6), 28),
            "30d", new Range(Duration.ofDays(1), 30));

    private final Records records;

    private record Range(Duration bar, int bars) {}

    ActivityRoutes(Records records) {
        this.records = records;
    }

    View overview(Visit visit) throws Problem, AuditFailure {
        Range range = RANGES.get(Objects.requireNonNullElse(visit.context().queryParam("range"), "24h"));
        if (range == null) {
            throw new Problem(400, "range is one of 1h, 24h, 7d and 30d.");
        }
        long seconds = range.bar().toSeconds();
        Instant until = Instant.ofEpochSecond((records.clock().instant().getEpochSecond() / seconds + 1) * seconds);
        Overview overview = records.history()
                .overview(until.minusSeconds(seconds * range.bars()), until, range.bars(), visit.viewer()::sees);
        List<View> buckets = overview.buckets().stream()
                .map(bucket -> new View()
                        .with("start", bucket.start())
                        .with("end", bucket.start().plus(range.bar()))
                        .with("calls", bucket.statuses()))
                .toList();
        return new View()
                .with("buckets", buckets)
                .with("callers", overview.callers())
                .with("tables", overview.tables())
                .with("refusals", overview.refusals())
                .with("masked", overview.masked())
                .with("maskedValues", overview.maskedValues());
    }

    View calls(Visit visit) throws Problem, BadFilter, AuditFailure {
        Map<String, String> typed = new HashMap<>();
        visit.context()
                .queryParamMap()
                .forEach((name, values) -> typed.put(name, values.isEmpty() ? "" : values.get(0)));
        CallFilter filter = CallFilter.parse(typed, records.clock().instant());
        Viewer viewer = visit.viewer();
        if (filter.databases().isEmpty()) {
            filter = filter.on(viewer.permit().databases().keySet());
        }
        CallPage page = filter.databases().stream().allMatch(viewer::sees)
                ? records.history().calls(filter, before(visit), PAGE, AuditHistory.GLANCE)
                : CallPage.EMPTY;
        List<View> calls = page.calls().stream()
                .filter(entry -> viewer.sees(entry.call().database()))
                .map(entry -> summary(entry)
                        .with("excerpt", SqlView.excerpt(entry.call().sql())))
                .toList();
        return new View()
                .with("calls", calls)
                .with("size", PAGE)
                .with("next", page.next())
                .with("last", page.last())
                .with("percent", page.percentSearched());
    }

    View events(Visit visit) throws Problem, Refused, AuditFailure {
        visit.viewer().require(!visit.viewer().isLimited(), "Events concern every database.");
        String type = Objects.requireNonNullElse(visit.context().queryParam("type"), "")
                .strip();
        if (!type.matches("[a-z_.]{0,64}")) {
            throw new Problem(400, "type is an event's name, such as key.revoked.");
        }
        List<EventEntry> found = records.history().events(type, before(visit), PAGE + 1);
        List<View> events = found.stream()
                .limit(PAGE)
                .map(entry -> new View()
                        .with("id", entry.id())
                        .with("time", entry.event().time())
                        .with("type", entry.event().type())
                        .with("actor", entry.event().actor())
                        .with("address", entry.event().address())
                        .with("details", new TreeMap<>(entry.event().details())))
                .toList();
        return new View()
                .with("events", events)
                .with("next", found.size() > PAGE ? found.get(PAGE - 1).id() : null);
    }

    private static long before(Visit visit) throws Problem {
        String cursor = visit.context().queryParam("before");
        return cursor == null || cursor.isEmpty() ? AuditHistory.NEWEST : Visit.number("before", cursor);
    }

    View call(Visit visit) throws Problem, AuditFailure, ApprovalFailure {
        AuditEntry entry = records.history()
                .call(Visit.number("A call's id", visit.context().pathParam("id")))
                .filter(found -> visit.viewer().sees(found.call().database()))
                .orElseThrow(() -> new Problem(404, "There is no call with that id. It may have been pruned."));
        Call call = entry.call();
        Outcome outcome = entry.outcome();
        Credential credential = call.caller().credential();
        return summary(entry)
                .with("sql", SqlView.of(call.sql(), visit.dialectOf(call.database())))
                .with("findings", outcome.findings())
                .with("reason", call.reason())
                .with("client", call.caller().client())
                .with("subject", credential == null ? null : credential.subject())
                .with("address", credential == null ? null : credential.address())
                .with("login", call.login())
                .with("tables", call.tables())
                .with("rulesVersion", call.rulesVersion())
                .with("changes", outcome.changes())
                .with("masked", outcome.masked())
                .with("error", outcome.error())
                .with("millis", outcome.duration().toMillis())
                .with(
                        "approval",
                        outcome.approvalId().isEmpty() ? null : approval(outcome.approvalId(), visit.viewer()));
    }

    private View approval(String id, Viewer viewer) throws ApprovalFailure {
        return records.approvals()
                .find(id)
                .filter(approval -> viewer.sees(approval.write().database()))
                .map(ApprovalRoutes::standing)
                .orElseGet(() -> new View().with("id", id));
    }

    private View summary(AuditEntry entry) {
        Call call = entry.call();
        return new View()
                .with("id", entry.id())
                .with("time", call.time())
                .with("status", entry.outcome().statusAt(records.clock().instant()))
                .with("caller", call.caller().name())
                .with("database", call.database())
                .with("tool", call.tool())
                .with("rowsReturned", entry.outcome().rowsReturned())
                .with("rowsChanged", entry.outcome().rowsChanged())
                .with("uncounted", ApprovalText.isUncounted(entry.outcome().codes()));
    }
}
