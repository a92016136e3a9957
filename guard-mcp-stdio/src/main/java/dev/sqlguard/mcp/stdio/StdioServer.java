package dev.sqlguard.mcp.stdio;

import dev.sqlguard.mcp.Generations;
import dev.sqlguard.mcp.Tools;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;

/** Serves one client, in either protocol generation, until it goes away. */
public final class StdioServer {
    /** How long quick calls get after the input closes, and then how long cancelled ones get to roll back. */
    private static final Duration GRACE = Duration.ofSeconds(3);

    private final Tools tools;
    private final String version;
    private final String user;
    private final boolean elicits;
    private final Duration grace;

    /**
     * Describes a server, and starts nothing.
     *
     * @param version SQL Guard's own, for the client
     * @param user the caller of every call
     * @param elicits whether held writes are put to the user of a client that can ask
     */
    public StdioServer(Tools tools, String version, String user, boolean elicits) {
        this(tools, version, user, elicits, GRACE);
    }

    StdioServer(Tools tools, String version, String user, boolean elicits, Duration grace) {
        this.elicits = elicits;
        this.tools = tools;
        this.version = version;
        this.user = user;
        this.grace = grace;
    }

    /**
     * Serves the process's own streams. From then on, whatever else is printed to standard output goes to standard
     * error. A signal to end the process cancels the running calls, and waits for them as closed input does.
     */
    public void serve() {
        PrintStream out = System.out;
        System.setOut(System.err);
        Relay relay = new Relay();
        Calls calls = new Calls(relay);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(calls)));
        // System.in would ask the system after each read whether more has come.
        serve(new FileInputStream(FileDescriptor.in), out, relay, calls);
    }

    /**
     * Returns once the input has ended or the output has broken, and the calls have ended or been given up. After the
     * input ends, calls go on while one finishes every three seconds. The rest are cancelled.
     */
    public void serve(InputStream in, OutputStream out) {
        Relay relay = new Relay();
        serve(in, out, relay, new Calls(relay));
    }

    private void serve(InputStream in, OutputStream out, Relay relay, Calls calls) {
        CountDownLatch gone = new CountDownLatch(1);
        Wire wire = new Wire(out, () -> {
            calls.stop();
            gone.countDown();
        });
        Questions questions = new Questions(wire);
        Inbox inbox = new Inbox(new Generations(tools, version), calls, wire, user, elicits ? questions : null);
        relay.start(new Lines(in), inbox, gone::countDown);
        try {
            gone.await();
            questions.close();
            calls.drain(grace);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        stop(calls);
        relay.close();
    }

    private static void stop(Calls calls) {
        calls.stop();
        try {
            calls.drain(GRACE);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
