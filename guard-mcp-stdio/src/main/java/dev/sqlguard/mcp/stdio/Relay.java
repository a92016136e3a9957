package dev.sqlguard.mcp.stdio;

import dev.sqlguard.mcp.Bugs;
import java.io.IOException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/**
 * The threads that read the input and run the calls. Waking another thread costs more than all the rest of the transport,
 * so a call that comes alone runs on the thread that read it. If it lasts, another thread takes over the reading, and so
 * cancellations and further calls are still seen. Thread-safe.
 */
final class Relay {
    /** Input waits behind a call for at most two of these. */
    private static final int TICK_MILLIS = 5;

    /** One of them reads. That cannot be interrupted, so they are threads that can be left behind. */
    private final ExecutorService threads = Executors.newFixedThreadPool(Calls.RUNNING + 1, Calls::daemon);

    private @Nullable Runnable kept;
    private @Nullable Thread away;
    private long errands;
    private boolean dozing;
    private boolean closed;

    /** Gives each line to the inbox, and runs {@code onEnd} after the last. */
    void start(Lines lines, Inbox inbox, Runnable onEnd) {
        Runnable reading = () -> read(lines, inbox, onEnd);
        threads.execute(reading);
        Calls.daemon(() -> watch(reading)).start();
    }

    /**
     * Runs a call once the inbox has returned, or in its turn. Only for the thread that reads.
     *
     * @param alone whether no other call is running or waiting, so that a thread is free to take over the reading
     */
    synchronized void execute(boolean alone, Runnable call) {
        if (alone) {
            kept = call;
        } else {
            threads.execute(call);
        }
    }

    /** Lets the threads end. Calls that are waiting still run. */
    synchronized void close() {
        closed = true;
        threads.shutdown();
        notifyAll();
    }

    private void read(Lines lines, Inbox inbox, Runnable onEnd) {
        boolean reader = true;
        try {
            while (reader && lines.next()) {
                try {
                    inbox.take(lines);
                } catch (RuntimeException | VirtualMachineError e) {
                    Bugs.log("reading a message", e);
                }
                reader = runKept(lines.hasMore());
            }
        } catch (IOException e) {
            // Input that broke has ended.
        } finally {
            if (reader) {
                onEnd.run();
            }
        }
    }

    /** Says whether this thread is still the one that reads. */
    private boolean runKept(boolean moreInput) {
        Runnable call = leave(moreInput);
        if (call == null) {
            return true;
        }
        try {
            call.run();
        } catch (RuntimeException | VirtualMachineError e) {
            Bugs.log("answering a call", e);
        }
        return comeBack();
    }

    private synchronized @Nullable Runnable leave(boolean moreInput) {
        Runnable call = kept;
        kept = null;
        if (call == null) {
            return null;
        }
        if (moreInput && !closed) {
            threads.execute(call);
            return null;
        }
        away = Thread.currentThread();
        errands++;
        if (dozing) {
            notifyAll();
        }
        return call;
    }

    private synchronized boolean comeBack() {
        boolean reader = Thread.currentThread().equals(away);
        if (reader) {
            away = null;
        }
        return reader;
    }

    /** Ticks while calls keep coming, so that none has to wake it, and dozes when they stop. */
    private synchronized void watch(Runnable reading) {
        try {
            long seen = 0;
            while (!closed) {
                dozing = errands == seen;
                if (dozing && away != null) {
                    away = null;
                    threads.execute(reading);
                }
                seen = errands;
                wait(dozing ? 0 : TICK_MILLIS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
