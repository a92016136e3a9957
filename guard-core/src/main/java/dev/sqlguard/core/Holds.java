package dev.sqlguard.core;

import dev.sqlguard.core.approval.Approval;
import dev.sqlguard.core.approval.ApprovalFailure;
import dev.sqlguard.core.approval.ApprovalStore;
import dev.sqlguard.core.approval.Approvals;
import dev.sqlguard.core.approval.HeldWrite;
import dev.sqlguard.core.approval.MemoryApprovalStore;
import dev.sqlguard.core.audit.AuditLog;
import java.security.SecureRandom;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** The guard's side of approvals: it files requests, uses each approval once, and keeps the budgets. Thread-safe. */
public final class Holds {
    public static final Duration DEFAULT_EXPIRY = Duration.ofHours(1);

    /** Open requests of one caller. */
    static final int MOST_OPEN = 20;

    private static final System.Logger LOGGER = System.getLogger(Holds.class.getName());
    private static final int ID_BYTES = 16;
    private static final int SECONDS_A_MINUTE = 60;

    private final ApprovalStore store;
    private final Approvals approvals;
    private final Clock clock;
    private final Duration expiry;
    private final Map<String, String> places;
    private final Consumer<Approval> announcer;

    /**
     * Keeps requests in the store.
     *
     * @param expiry how long a request can be decided and used
     * @param places a fingerprint of each database's address by its name, where servers that share the store may give one
     *     name to different databases
     * @param announcer is told of each new request, on the call's thread, and must neither wait nor throw
     */
    public Holds(
            ApprovalStore store,
            AuditLog log,
            Clock clock,
            Duration expiry,
            Map<String, String> places,
            Consumer<Approval> announcer) {
        this.store = store;
        this.approvals = new Approvals(store, log, clock);
        this.clock = clock;
        this.expiry = expiry;
        this.places = Map.copyOf(places);
        this.announcer = announcer;
    }

    static Holds inMemory(AuditLog log, Clock clock) {
        return new Holds(new MemoryApprovalStore(), log, clock, DEFAULT_EXPIRY, Map.of(), approval -> {});
    }

    /** Made at first use, which keeps the seeding out of start-up. */
    private static final class Ids {
        static final SecureRandom RANDOM = new SecureRandom();
    }

    /** Rows taken from a caller's budget. */
    record Spending(String caller, long minute, long rows) {}

    private interface Use<T> {
        T run() throws ApprovalFailure;
    }

    Approvals approvals() {
        return approvals;
    }

    String place(Database database) {
        return places.getOrDefault(database.name(), "");
    }

    /** The request that stands for the write. Empty when its caller has too many. */
    Optional<Approval> hold(HeldWrite write, long auditId) throws ExecutionFailure {
        byte[] random = new byte[ID_BYTES];
        Ids.RANDOM.nextBytes(random);
        String id = HexFormat.of().formatHex(random);
        Instant now = clock.instant().truncatedTo(ChronoUnit.MILLIS);
        Approval fresh = new Approval(id, auditId, write, now, now.plus(expiry), Approval.State.PENDING, null);
        Optional<Approval> standing = use(() -> store.hold(fresh, MOST_OPEN));
        standing.filter(approval -> approval.id().equals(id)).ifPresent(announcer);
        return standing;
    }

    Optional<Approval> find(String id) throws ExecutionFailure {
        return use(() -> approvals.find(id));
    }

    /** Uses up an approval. Of any number of calls, one at most gets true. */
    boolean claim(Approval approval) throws ExecutionFailure {
        Approval used = approval.in(Approval.State.USED, approval.resolution());
        return use(() -> store.move(Approval.State.APPROVED, used, clock.instant()));
    }

    /** Empty when the rows do not fit in what is left of the limit. */
    Optional<Spending> spend(String caller, long rows, long limit) throws ExecutionFailure {
        long minute = minuteOf(clock.instant());
        return use(() -> store.spend(caller, minute, rows, limit))
                ? Optional.of(new Spending(caller, minute, rows))
                : Optional.empty();
    }

    /** Whether the rows would fit. */
    boolean affords(String caller, long rows, long limit) throws ExecutionFailure {
        return use(() -> store.spend(caller, minuteOf(clock.instant()), 0, limit - rows));
    }

    static long minuteOf(Instant time) {
        return time.getEpochSecond() / SECONDS_A_MINUTE;
    }

    /** If this fails the rows stay counted, which errs on the safe side. */
    void refund(Spending spending) {
        try {
            store.refund(spending.caller(), spending.minute(), spending.rows());
        } catch (ApprovalFailure failure) {
            LOGGER.log(System.Logger.Level.WARNING, String.valueOf(failure.getMessage()));
        }
    }

    private static <T> T use(Use<T> work) throws ExecutionFailure {
        try {
            return work.run();
        } catch (ApprovalFailure failure) {
            LOGGER.log(System.Logger.Level.ERROR, String.valueOf(failure.getMessage()));
            throw new ExecutionFailure(
                    ExecutionFailure.Kind.UNAVAILABLE,
                    null,
                    "The store of approvals and budgets cannot be used. Nothing was changed. Tell the administrator.");
        }
    }
}
