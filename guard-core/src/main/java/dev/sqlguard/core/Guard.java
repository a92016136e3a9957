package dev.sqlguard.core;

import dev.sqlguard.core.approval.Approvals;
import dev.sqlguard.core.audit.AuditFailure;
import dev.sqlguard.core.audit.AuditLog;
import dev.sqlguard.core.audit.Outcome;
import dev.sqlguard.core.discovery.CatalogFailure;
import dev.sqlguard.core.discovery.Description;
import dev.sqlguard.core.discovery.Filter;
import dev.sqlguard.core.discovery.Finder;
import dev.sqlguard.core.discovery.Page;
import dev.sqlguard.core.discovery.Pages;
import dev.sqlguard.core.discovery.VisibleSchema;
import dev.sqlguard.core.draft.ConnectionDrafts;
import dev.sqlguard.core.draft.Draft;
import dev.sqlguard.core.draft.DraftRefused;
import dev.sqlguard.core.masking.Privacy;
import dev.sqlguard.core.pause.Pause;
import dev.sqlguard.core.result.Output;
import dev.sqlguard.core.service.AccessRefused;
import dev.sqlguard.policy.Code;
import dev.sqlguard.policy.Dialect;
import dev.sqlguard.policy.Policy;
import dev.sqlguard.policy.Verdict;
import dev.sqlguard.policy.catalog.Lookup;
import java.time.Clock;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The one way to a database: each call is judged, recorded, run and recorded again. No method throws, and none answers
 * before its record is durable. Thread-safe. The caller keeps ownership of the executors and the log.
 */
public final class Guard {
    private static final System.Logger LOGGER = System.getLogger(Guard.class.getName());

    private final Databases databases;
    private final AuditLog log;
    private final Pauses pauses;
    private final Privacy privacy;
    private final Holds holds;
    private final Clock clock;

    /** A guard that cannot be paused, and whose requests for approval and budgets end with the process. */
    public Guard(List<Database> databases, AuditLog log, Clock clock) {
        this(databases, log, Pauses.none(), Privacy.defaults(), Holds.inMemory(log, clock), clock);
    }

    public Guard(List<Database> databases, AuditLog log, Pauses pauses, Privacy privacy, Holds holds, Clock clock) {
        this.holds = holds;
        this.privacy = privacy;
        this.databases = new Databases(databases, privacy);
        this.log = log;
        this.pauses = pauses;
        this.clock = clock;
    }

    /** Every database. Tell a caller only of {@link #databases(Caller)}. */
    public List<Database> databases() {
        return databases.all();
    }

    /** The databases that a caller may know of, each in the mode that it has for that caller. */
    public List<Database> databases(Caller caller) {
        return Databases.seenBy(databases.all(), caller);
    }

    /** The fingerprint that is recorded with each call to one of this guard's databases. */
    public String rulesVersion(Database database) {
        return databases.rulesVersion(database);
    }

    /** Decides the writes that this guard holds. */
    public Approvals approvals() {
        return holds.approvals();
    }

    /** Runs a batch in one transaction, if all of it is allowed. */
    public Answer<Output> execute(Request request, Cancellation cancellation) {
        Trail trail = new Trail(log, clock, privacy, request.caller(), "execute_sql");
        return onSql(trail, request, cancellation, SqlCall::execute);
    }

    /** The estimated plan of one query. */
    public Answer<List<String>> explain(Request request, Cancellation cancellation) {
        Trail trail = new Trail(log, clock, privacy, request.caller(), "explain_sql");
        return onSql(trail, request, cancellation, SqlCall::explain);
    }

    public Answer<List<Database>> listDatabases(Caller caller) {
        Trail trail = new Trail(log, clock, privacy, caller, "list_databases");
        return admitted(trail, () -> trail.done(databases(caller)));
    }

    /** One page of the objects that the caller can use. */
    public Answer<Page> listTables(Caller caller, @Nullable String database, Filter filter) {
        Trail trail = new Trail(log, clock, privacy, caller, "list_tables");
        trail.arguments(Stream.of(filter.schema(), filter.kind(), filter.pattern())
                .filter(Objects::nonNull)
                .map(String::valueOf)
                .collect(Collectors.joining(" ")));
        return on(
                trail,
                database,
                target -> trail.done(
                        Pages.of(VisibleSchema.list(target.policy(), caller.principal(), target.catalog()), filter)));
    }

    /** Describes a table, view or routine. One that the caller cannot use is answered as if it were absent. */
    public Answer<Description> describeTable(Caller caller, @Nullable String database, String table) {
        Trail trail = new Trail(log, clock, privacy, caller, "describe_table");
        trail.arguments(table);
        return on(trail, database, target -> {
            VisibleSchema schema = new VisibleSchema(
                    target.policy(), caller.principal(), target.catalog().current());
            Finder finder = schema.finder(table);
            Optional<Description> description = finder.find()
                    .flatMap(object ->
                            target.catalog().describe(object).map(whole -> schema.shown(object, whole, privacy)));
            if (description.isEmpty()) {
                return trail.refused(
                        Code.NAME_UNKNOWN_TABLE,
                        finder.notFound(),
                        schema.denies(table)
                                ? Code.ACCESS_DENIED
                                : hiddenRemotely(target, table) ? Code.ACCESS_REMOTE : Code.NAME_UNKNOWN_TABLE);
            }
            trail.decided(
                    Verdict.ALLOW, List.of(description.get().name().toString().toLowerCase(Locale.ROOT)));
            return trail.done(description.get());
        });
    }

    private static boolean hiddenRemotely(Database database, String table) {
        return database.catalog()
                .wider()
                .map(whole -> new Finder(new Lookup(database.policy().dialect(), whole.current()), table))
                .flatMap(Finder::find)
                .isPresent();
    }

    /** Stores a connection for a person to complete, and answers with what they must do. */
    public Answer<String> draftConnection(Caller caller, Draft draft, ConnectionDrafts drafts) {
        Trail trail = new Trail(log, clock, privacy, caller, "configure_connection");
        // The other fields are not yet checked, and an agent may have put a password into one.
        trail.arguments(draft.name());
        return admitted(trail, () -> {
            if (caller.credential() != null) {
                return trail.refused(Code.DRAFT_REFUSED, "The central service takes no drafts. Ask the administrator.");
            }
            trail.mark(Outcome.Stage.STARTED);
            try {
                return trail.done(drafts.save(draft));
            } catch (DraftRefused refusal) {
                return trail.refused(Code.DRAFT_REFUSED, String.valueOf(refusal.getMessage()));
            }
        });
    }

    /**
     * Records a call that the tool could not read, and refuses it.
     *
     * @param names those of the arguments given; the values stay out of the log, since nothing has checked them
     * @param problem what was wrong, for the caller
     */
    public Answer<Void> refuseArguments(Caller caller, String tool, Collection<String> names, String problem) {
        Trail trail = new Trail(log, clock, privacy, caller, tool);
        trail.arguments(names.stream().sorted().collect(Collectors.joining(" ")));
        return admitted(trail, () -> trail.refused(Code.CALL_BAD_ARGUMENTS, problem));
    }

    private interface Work<T> {
        Answer<T> run() throws AuditFailure, ExecutionFailure;
    }

    private interface Step<A, T> {
        Answer<T> run(A given) throws AuditFailure, ExecutionFailure;
    }

    private <T> Answer<T> onSql(Trail trail, Request request, Cancellation cancellation, Step<SqlCall, T> work) {
        return recorded(trail, cancellation, running -> {
            trail.request(
                    request,
                    Databases.named(databases(request.caller()), request.database())
                            .map(Database::policy)
                            .orElseGet(() -> Policy.defaults(Dialect.POSTGRES)));
            return enter(
                    trail,
                    running,
                    request.database(),
                    database -> work.run(new SqlCall(database, request, running, trail, holds)));
        });
    }

    private <T> Answer<T> on(Trail trail, @Nullable String name, Step<Database, T> work) {
        return recorded(
                trail,
                new Cancellation(),
                running -> enter(
                        trail,
                        running,
                        name,
                        database -> work.run(database.services()
                                .remote(trail.caller(), database.name(), trail.tool())
                                .map(remote -> database.under(remote, remote.forDiscovery(database.catalog())))
                                .orElse(database))));
    }

    private <T> Answer<T> admitted(Trail trail, Work<T> work) {
        return recorded(trail, new Cancellation(), running -> admit(trail, running, work));
    }

    private <T> Answer<T> enter(Trail trail, Pauses.Running running, @Nullable String name, Step<Database, T> work)
            throws AuditFailure, ExecutionFailure {
        List<Database> seen = databases(trail.caller());
        Database named = Databases.named(seen, name).orElse(null);
        if (named == null) {
            return admit(
                    trail, running, () -> trail.refused(Code.NAME_UNKNOWN_DATABASE, Databases.notFound(seen, name)));
        }
        Database entered = Databases.enter(named, trail.caller()).orElse(null);
        trail.on(named.name(), entered == null ? "" : entered.executor().login(), databases.rulesVersion(named));
        return admit(
                trail,
                running,
                () -> entered == null
                        ? trail.refused(
                                Code.CALLER_NO_LOGIN,
                                "You have no login for this database. Ask the administrator for one.")
                        : work.run(entered));
    }

    private static <T> Answer<T> admit(Trail trail, Pauses.Running running, Work<T> work)
            throws AuditFailure, ExecutionFailure {
        Credential credential = trail.caller().credential();
        if (credential != null && credential.permit().role() != Permit.Role.AGENT) {
            return trail.refused(
                    Code.CALLER_ROLE,
                    "The " + credential.permit().role().id()
                            + " role cannot call tools. Ask the administrator for an agent's key.");
        }
        running.check();
        return work.run();
    }

    private static <T> Answer<T> failed(Trail trail, Pauses.Running running, ExecutionFailure failure)
            throws AuditFailure {
        Optional<Pause> pause = running.stoppedBy();
        if (pause.isPresent() && failure.kind() == ExecutionFailure.Kind.CANCELLED) {
            return trail.refused(
                    Code.CALLER_PAUSED,
                    "An administrator has paused " + pause.get().describe()
                            + ". Nothing was changed. Stop, and tell the person.");
        }
        return trail.failed(failure, List.of());
    }

    private <T> Answer<T> recorded(Trail trail, Cancellation cancellation, Step<Pauses.Running, T> work) {
        try (Pauses.Running running = pauses.begin(trail.caller(), cancellation)) {
            try {
                return work.run(running);
            } catch (ExecutionFailure failure) {
                return failed(trail, running, failure);
            } catch (CatalogFailure failure) {
                return failed(trail, running, failure.failure());
            } catch (AccessRefused refusal) {
                return trail.refused(Code.ACCESS_REMOTE, String.valueOf(refusal.getMessage()));
            } catch (RuntimeException | StackOverflowError | OutOfMemoryError fault) {
                // The message may quote SQL or data, so only the place is logged.
                LOGGER.log(
                        System.Logger.Level.ERROR,
                        fault.getClass().getName() + " at "
                                + Arrays.stream(fault.getStackTrace()).limit(8).toList());
                return trail.crashed(fault);
            }
        } catch (AuditFailure failure) {
            return trail.unrecorded(failure);
        }
    }
}
