package dev.sqlguard.cli;

import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;

/** Work that is repeated in the background until it is closed. It must not throw, which would end the repeats. */
final class Chore implements AutoCloseable {
    private final ScheduledExecutorService timer;

    @SuppressWarnings("FutureReturnValueIgnored") // The work has no result, and closing the timer cancels it.
    Chore(String name, Duration first, Duration pause, Runnable work) {
        timer = Executors.newSingleThreadScheduledExecutor(threads(name));
        timer.scheduleWithFixedDelay(work, first.toMillis(), pause.toMillis(), TimeUnit.MILLISECONDS);
    }

    /** Threads that do not keep the process alive. */
    static ThreadFactory threads(String name) {
        return task -> {
            Thread thread = new Thread(task, "sqlguard-" + name);
            thread.setDaemon(true);
            return thread;
        };
    }

    /** Gives a run that has begun a second to end, since what it uses closes next. */
    @Override
    public void close() {
        timer.shutdown();
        try {
            timer.awaitTermination(1, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
