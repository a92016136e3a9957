package dev.sqlguard.cli;

import dev.sqlguard.core.Pauses;
import dev.sqlguard.core.pause.PauseFailure;
import java.time.Duration;

/** Looks for new pauses while calls run, since another process or machine may have made one. */
final class Sweeper implements AutoCloseable {
    private static final System.Logger LOGGER = System.getLogger(Sweeper.class.getName());
    private static final Duration PERIOD = Duration.ofMillis(250);

    private final Chore sweeping;
    private boolean failing;

    Sweeper(Pauses pauses) {
        sweeping = new Chore("pauses", PERIOD, PERIOD, () -> sweep(pauses));
    }

    /** Logs an outage once. */
    private void sweep(Pauses pauses) {
        try {
            pauses.sweep();
            failing = false;
        } catch (PauseFailure | RuntimeException e) {
            if (!failing) {
                LOGGER.log(System.Logger.Level.WARNING, "The pauses cannot be read, so none can stop a running query.");
            }
            failing = true;
        }
    }

    @Override
    public void close() {
        sweeping.close();
    }
}
