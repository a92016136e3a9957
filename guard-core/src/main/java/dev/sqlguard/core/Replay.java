package dev.sqlguard.core;

import dev.sqlguard.core.approval.MemoryApprovalStore;
import dev.sqlguard.core.audit.AuditEntry;
import dev.sqlguard.core.audit.Call;
import dev.sqlguard.core.audit.Outcome;
import dev.sqlguard.core.discovery.CatalogFailure;
import dev.sqlguard.policy.Code;
import dev.sqlguard.policy.Decision;
import dev.sqlguard.policy.Effect;
import dev.sqlguard.policy.Finding;
import dev.sqlguard.policy.Footprint;
import dev.sqlguard.policy.Plan;
import dev.sqlguard.policy.Policy;
import dev.sqlguard.policy.Verdict;
import dev.sqlguard.policy.catalog.Catalog;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Judges recorded calls again, under other rules. It reads catalogs and makes no {@link Clearance}, so it can run
 * nothing. Give it the calls oldest first, for the hourly budget. Not thread-safe.
 */
public final class Replay {
    /** Refusals that no rule decided, or whose SQL the log does not hold whole. */
    private static final Set<String> NOT_RULES = Stream.of(
                    Code.CALLER_PAUSED,
                    Code.CALLER_ROLE,
                    Code.CALL_BAD_ARGUMENTS,
                    Code.ACCESS_REMOTE,
                    Code.SQL_TOO_LARGE,
                    Code.DRY_RUN_PROCEDURE,
                    Code.EXPLAIN_NOT_A_QUERY,
                    Code.APPROVAL_PENDING,
                    Code.APPROVAL_UNKNOWN,
                    Code.APPROVAL_MISMATCH,
                    Code.APPROVAL_REJECTED,
                    Code.APPROVAL_EXPIRED,
                    Code.APPROVAL_USED,
                    Code.APPROVAL_TOO_MANY,
                    Code.APPROVAL_MORE_TIME)
            .map(Code::id)
            .collect(Collectors.toUnmodifiableSet());

    /** What only running a write, or surveying its tables, shows. The record is taken at its word. */
    private static final Set<Code> MEASURED = EnumSet.of(
            Code.WRITE_EMPTIES_TABLE, Code.WRITE_UNCOUNTED, Code.WRITE_ROUTINE_UNCOUNTED, Code.SCHEMA_LARGE_TABLE);

    private final List<Database> databases;
    private final Map<List<String>, Optional<Catalog>> catalogs = new HashMap<>();
    private final Map<String, String> unreachable = new TreeMap<>();
    private final MemoryApprovalStore budgets = new MemoryApprovalStore();

    /**
     * How a call fared, and how it would.
     *
     * @param codes the rules that would now stand against it; when none would, those that did
     * @param unmeasured it is a write that would be allowed but never ran, so a limit on rows might still hold it
     */
    public record Judgement(Verdict before, Verdict after, List<String> codes, boolean unmeasured) {}

    public Replay(List<Database> draft) {
        databases = List.copyOf(draft);
    }

    /** Empty for a call that cannot be judged again. */
    public Optional<Judgement> judge(AuditEntry entry) {
        Call call = entry.call();
        if (!Set.of("execute_sql", "explain_sql").contains(call.tool())
                || call.database().isEmpty()
                || repeatsHeldCall(entry.outcome())
                || entry.outcome().codes().stream().anyMatch(NOT_RULES::contains)) {
            return Optional.empty();
        }
        Database named = Databases.named(Databases.seenBy(databases, call.caller()), call.database())
                .orElse(null);
        if (named == null) {
            return Optional.of(judgement(entry, Verdict.DENY, List.of(Code.NAME_UNKNOWN_DATABASE), false));
        }
        return Optional.of(Databases.enter(named, call.caller())
                .map(database -> judge(entry, database))
                .orElseGet(() -> judgement(entry, Verdict.DENY, List.of(Code.CALLER_NO_LOGIN), false)));
    }

    /** Lets a call that is not judged use up the budget that it really did. */
    public void pass(AuditEntry entry) {
        if (entry.outcome().stage() == Outcome.Stage.OK
                && entry.outcome().approvalId().isEmpty()) {
            spend(entry, Long.MAX_VALUE);
        }
    }

    /** Why a database's catalog could not be read, by name. Its calls were judged by their text alone. */
    public Map<String, String> unreachable() {
        return Collections.unmodifiableMap(unreachable);
    }

    private Judgement judge(AuditEntry entry, Database database) {
        Call call = entry.call();
        Policy policy = call.tool().equals("explain_sql") ? database.policy().withReadOnly(true) : database.policy();
        Decision decision = decide(policy, database, call);
        List<Code> codes =
                new ArrayList<>(decision.findings().stream().map(Finding::code).toList());
        Plan plan = decision.planned().orElse(null);
        if (plan == null || plan.effect() != Effect.WRITE) {
            return judgement(entry, decision.verdict(), codes, false);
        }
        measured(entry, plan)
                .filter(code -> policy.verdict(code) != Verdict.ALLOW)
                .forEach(codes::add);
        weigh(entry, database, codes);
        Verdict verdict = codes.stream().anyMatch(code -> policy.verdict(code) == Verdict.DENY)
                ? Verdict.DENY
                : codes.isEmpty() ? Verdict.ALLOW : Verdict.APPROVAL;
        boolean ran = entry.outcome().rowsChanged() > 0 || entry.outcome().stage() == Outcome.Stage.OK;
        codes.removeIf(code -> policy.verdict(code) != verdict);
        return judgement(entry, verdict, codes, verdict == Verdict.ALLOW && !ran);
    }

    /** The held call is judged, and its record has the findings. */
    private static boolean repeatsHeldCall(Outcome outcome) {
        return !outcome.approvalId().isEmpty() && outcome.stage() != Outcome.Stage.APPROVAL_REQUIRED;
    }

    private static Stream<Code> measured(AuditEntry entry, Plan plan) {
        // These two codes can also come from where a cascade or a trigger led, which the text does not show.
        boolean cascaded = entry.call().verdict() != Verdict.DENY
                || !plan.footprint().tables(Footprint.Action.TRUNCATE_CASCADE).isEmpty();
        Stream<Code> recorded = entry.outcome().codes().stream()
                .flatMap(id -> Code.withId(id).stream())
                .filter(code -> MEASURED.contains(code)
                        || (cascaded && (code == Code.ACCESS_DENIED || code == Code.ALLOWLIST_TRUNCATE)));
        return plan.footprint().runsAlone() ? Stream.concat(recorded, Stream.of(Code.SCHEMA_CONCURRENTLY)) : recorded;
    }

    private void weigh(AuditEntry entry, Database database, List<Code> codes) {
        Policy policy = database.policy();
        Limits limits = database.limits();
        if ((limits.affectedRows() == 0 || entry.outcome().rowsChanged() > limits.affectedRows())
                && policy.verdict(Code.WRITE_TOO_MANY_ROWS) != Verdict.ALLOW) {
            codes.add(Code.WRITE_TOO_MANY_ROWS);
        }
        if (codes.isEmpty()
                && policy.verdict(Code.WRITE_HOURLY_ROWS) != Verdict.ALLOW
                && !spend(entry, limits.hourlyRows())) {
            codes.add(Code.WRITE_HOURLY_ROWS);
        }
    }

    /** Whether the call's rows fit in its caller's budget. Unless it is a dry run, they are then taken. */
    private boolean spend(AuditEntry entry, long limit) {
        long rows = entry.outcome().rowsChanged();
        long untaken = entry.outcome().stage() == Outcome.Stage.DRY_RUN ? rows : 0;
        return rows == 0
                || budgets.spend(
                        entry.call().caller().name(),
                        Holds.minuteOf(entry.call().time()),
                        rows - untaken,
                        limit - untaken);
    }

    /** A catalog that has failed is not asked again, since each try could take a whole timeout. */
    private Decision decide(Policy policy, Database database, Call call) {
        List<String> login = List.of(
                database.name(), database.executor().login(), call.caller().name());
        try {
            Catalog catalog = catalogs.computeIfAbsent(
                            login, key -> Optional.of(database.catalog().current()))
                    .orElse(null);
            return policy.judge(call.sql(), call.caller().principal(), () -> catalog)
                    .decision();
        } catch (CatalogFailure failure) {
            catalogs.put(login, Optional.empty());
            unreachable.putIfAbsent(
                    database.name(), String.valueOf(failure.failure().getMessage()));
            return policy.judge(call.sql(), call.caller().principal(), () -> null)
                    .decision();
        }
    }

    private static Judgement judgement(AuditEntry entry, Verdict after, List<Code> codes, boolean unmeasured) {
        List<String> recorded = entry.outcome().codes();
        List<String> rules = !codes.isEmpty()
                ? codes.stream().map(Code::id).distinct().toList()
                : recorded.isEmpty() ? List.of("(not recorded)") : recorded;
        return new Judgement(before(entry), after, rules, unmeasured);
    }

    private static Verdict before(AuditEntry entry) {
        Outcome outcome = entry.outcome();
        if (outcome.stage() == Outcome.Stage.BLOCKED) {
            return Verdict.DENY;
        }
        boolean held = outcome.stage() == Outcome.Stage.APPROVAL_REQUIRED
                || (outcome.stage() == Outcome.Stage.DRY_RUN
                        && !outcome.codes().stream().allMatch(Code.WRITE_ROUTINE_UNCOUNTED.id()::equals));
        return held ? Verdict.APPROVAL : entry.call().verdict();
    }
}
