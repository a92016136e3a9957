package dev.sqlguard.core;

import dev.sqlguard.core.result.Output;

/** A plan that has run, in a transaction that is still open. */
public interface Execution extends AutoCloseable {
    Output output();

    /** What a plan that writes has changed. */
    Tally tally();

    /**
     * Commits, and returns only if the engine really did. A plan that no transaction can hold has not run yet, and runs now.
     */
    void commit() throws ExecutionFailure;

    /** Rolls back unless committed, and cleans or discards the session. Never throws, and does nothing a second time. */
    @Override
    void close();
}
