package dev.sqlguard.jdbc;

import dev.sqlguard.core.Cancellation;
import dev.sqlguard.core.ExecutionFailure;
import dev.sqlguard.core.discovery.CatalogFailure;
import dev.sqlguard.core.discovery.CatalogSource;
import dev.sqlguard.policy.Effect;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/**
 * One principal's sessions on one database, drawn from the pool that all share. Thread-safe.
 *
 * <p>A general pool would hide a refused login behind its own retries, log the driver's words, and hand out a
 * connection that died a moment ago. This one connects on demand, reports the first failure, and proves each session by
 * beginning its transaction.
 */
public final class Sessions<S extends Session> implements AutoCloseable {
    private final Pool<S> pool;
    private final Connector<S> connector;
    private final Principal principal;

    /** The guard's own SQL, run on a session whose transaction is open. */
    public interface Inspection<S, T> {
        T on(S session) throws SQLException, ExecutionFailure;
    }

    /** The first thing done on a session. It must reach the server, and be harmless to repeat. */
    private interface Opening<S> {
        void on(S session) throws SQLException;
    }

    /** One query of the guard's own that only reads, on a session with no transaction open. */
    public interface Glance<S, T> {
        T on(S session) throws SQLException;
    }

    Sessions(Pool<S> pool, Connector<S> connector, Principal principal) {
        this.pool = pool;
        this.connector = connector;
        this.principal = principal;
    }

    /** Runs the guard's own SQL, within a fixed time, in a transaction of this effect that is then rolled back. */
    public <T> T inspect(Effect effect, Inspection<S, T> inspection) throws ExecutionFailure {
        return inspect(effect, CatalogSource.PATIENCE, new Cancellation(), inspection);
    }

    /** {@link #inspect} for a catalog: it reads, and fails with a {@link CatalogFailure}. */
    public <T> T lookUp(Inspection<S, T> inspection) {
        return lookUp(CatalogSource.PATIENCE, new Cancellation(), inspection);
    }

    /** {@link #lookUp(Inspection)} within a call's own timeout and cancellation. */
    public <T> T lookUp(Duration timeout, Cancellation cancellation, Inspection<S, T> inspection) {
        try {
            return inspect(Effect.READ, timeout, cancellation, inspection);
        } catch (ExecutionFailure failure) {
            throw new CatalogFailure(failure);
        }
    }

    /** A {@link #lookUp} that saves the round trips of a transaction. It is repeated if it meets a dead connection. */
    public <T> T glance(Duration timeout, Cancellation cancellation, Glance<S, T> glance) {
        List<T> seen = new ArrayList<>();
        try (Watch watch = Watch.start(timeout, cancellation);
                Lease<S> lease = lease(Effect.READ, watch, session -> seen.add(glance.on(session)))) {
            return lease.attempt(watch, session -> seen.get(0));
        } catch (ExecutionFailure failure) {
            throw new CatalogFailure(failure);
        }
    }

    /** Closes the pool, for every principal. */
    @Override
    public void close() {
        pool.close();
    }

    String login() {
        return principal.isShared() ? connector.login() : principal.login();
    }

    Connector<S> connector() {
        return connector;
    }

    /** A session whose transaction has begun, guarded by the watch. */
    Lease<S> lease(Effect effect, Watch watch) throws ExecutionFailure {
        return lease(effect, watch, session -> session.begin(effect, watch.remaining()));
    }

    private Lease<S> lease(Effect effect, Watch watch, Opening<S> opening) throws ExecutionFailure {
        watch.check();
        return new Lease<>(this, begun(effect, watch, opening), watch);
    }

    void release(S session, boolean reusable) {
        if (reusable) {
            pool.keep(principal, session);
        } else {
            pool.discard(session);
        }
    }

    <T> T inspect(Effect effect, Duration timeout, Cancellation cancellation, Inspection<S, T> inspection)
            throws ExecutionFailure {
        try (Watch watch = Watch.start(timeout, cancellation);
                Lease<S> lease = lease(effect, watch)) {
            return lease.attempt(watch, inspection);
        }
    }

    private S begun(Effect effect, Watch watch, Opening<S> opening) throws ExecutionFailure {
        Pool.Place<S> place = pool.take(principal, effect, watch);
        S used = place.own();
        if (used != null) {
            try {
                return begin(used, watch, opening);
            } catch (SQLException | RuntimeException dead) {
                // None of the caller's SQL has run, so starting again repeats nothing.
                pool.closeIdleOf(principal);
                if (watch.isStopped()) {
                    pool.discard(used);
                    watch.check();
                }
            }
        }
        S fresh = connect(used == null ? place.evicted() : used, effect, watch);
        try {
            return begin(fresh, watch, opening);
        } catch (SQLException error) {
            pool.discard(fresh);
            watch.check();
            throw connector.translate(error);
        } catch (RuntimeException | Error unforeseen) {
            pool.discard(fresh);
            throw unforeseen;
        }
    }

    private S begin(S session, Watch watch, Opening<S> opening) throws SQLException {
        watch.guard(session);
        opening.on(session);
        return session;
    }

    /**
     * Connects on another thread, since no driver lets a login be cancelled. A login that fails or is abandoned frees
     * its place only once it has ended, so that the bound counts it.
     */
    private S connect(@Nullable S replaced, Effect effect, Watch watch) throws ExecutionFailure {
        CompletableFuture<S> pending = new CompletableFuture<>();
        Background.WORKERS.execute(() -> {
            try {
                if (replaced != null) {
                    Background.quietly(replaced::close);
                }
                S session = connector.connect(principal, effect);
                if (!pending.complete(session)) {
                    pool.discard(session);
                }
            } catch (SQLException | ConnectionStringException | ExecutionFailure | RuntimeException | Error error) {
                pool.giveBack();
                pending.completeExceptionally(error);
            }
        });
        if (!watch.await(pending) && pending.cancel(false)) {
            throw watch.reason(unavailable(null, "The database did not answer in time."));
        }
        try {
            return pending.join();
        } catch (CompletionException failed) {
            throw refusal(failed.getCause());
        }
    }

    private ExecutionFailure refusal(@Nullable Throwable cause) {
        if (cause instanceof ExecutionFailure failure) {
            return failure;
        }
        if (cause instanceof SQLException error) {
            ExecutionFailure failure = connector.translate(error);
            return unavailable(failure.engineCode(), String.valueOf(failure.getMessage()));
        }
        if (cause instanceof ConnectionStringException) {
            return unavailable(null, String.valueOf(cause.getMessage()));
        }
        String type = cause == null ? "" : " with " + cause.getClass().getSimpleName();
        return unavailable(null, "The database driver failed" + type + " while connecting.");
    }

    private static ExecutionFailure unavailable(@Nullable String code, String message) {
        return new ExecutionFailure(ExecutionFailure.Kind.UNAVAILABLE, code, message);
    }
}
