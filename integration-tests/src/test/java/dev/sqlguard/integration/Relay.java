package dev.sqlguard.integration;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;

/** Passes TCP through to a port on loopback, and can break a connection at its COMMIT, or cut or stall it in an answer. */
final class Relay implements AutoCloseable {
    enum Fault {
        NONE,
        LOSE_COMMIT,
        LOSE_ANSWER,
        LOSE_ANSWER_AND_STOP
    }

    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private volatile Fault next = Fault.NONE;
    private volatile String lastWords = "";
    private volatile String lastRequest = "";
    private volatile boolean hangUp;
    private volatile boolean stalled;

    Relay(int target) throws IOException {
        inBackground(() -> {
            while (true) {
                Socket client = listener.accept();
                new Link(client, new Socket(InetAddress.getLoopbackAddress(), target)).start();
            }
        });
    }

    int port() {
        return listener.getLocalPort();
    }

    void atNextCommit(Fault fault) {
        next = fault;
    }

    /** An answer is passed on up to this text, and its connection is then closed. */
    void cutAt(String text) {
        hangUp = true;
        lastWords = text;
    }

    /** An answer is passed on up to this text, and its connection then stays open and silent. */
    void stallAt(String text) {
        hangUp = false;
        lastWords = text;
    }

    /** A request with this text arrives, and its connection then stays open and silent. */
    void stallAfter(String text) {
        lastRequest = text;
    }

    /** No connection, old or new, gets an answer. */
    void stall() {
        stalled = true;
    }

    /** A connection that has lost bytes stays silent. */
    void mend() {
        lastWords = "";
        lastRequest = "";
        stalled = false;
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }

    private final class Link {
        private final Socket client;
        private final Socket server;
        private volatile Fault fault = Fault.NONE;
        private volatile boolean silent;

        Link(Socket client, Socket server) {
            this.client = client;
            this.server = server;
        }

        void start() {
            inBackground(() -> pass(client, server));
            inBackground(() -> pass(server, client));
        }

        private void pass(Socket from, Socket to) throws IOException {
            try (from;
                    to) {
                to.setTcpNoDelay(true);
                byte[] bytes = new byte[8192];
                for (int size; (size = from.getInputStream().read(bytes)) > 0; ) {
                    String request = from.equals(client) ? new String(bytes, 0, size, StandardCharsets.ISO_8859_1) : "";
                    if (!lastRequest.isEmpty() && request.contains(lastRequest)) {
                        silent = true;
                    }
                    if (request.contains("COMMIT\0")) {
                        fault = next;
                        next = Fault.NONE;
                    }
                    if (fault == Fault.LOSE_ANSWER_AND_STOP) {
                        listener.close();
                    }
                    if (fault == Fault.LOSE_COMMIT || (fault != Fault.NONE && from.equals(server))) {
                        return;
                    }
                    if (from.equals(client)) {
                        server.getOutputStream().write(bytes, 0, size);
                    } else {
                        answer(bytes, size);
                    }
                }
            }
        }

        private void answer(byte[] bytes, int size) throws IOException {
            if (silent || stalled) {
                silent = true;
                return;
            }
            String text = lastWords;
            int end = text.isEmpty() ? -1 : new String(bytes, 0, size, StandardCharsets.ISO_8859_1).indexOf(text);
            client.getOutputStream().write(bytes, 0, end < 0 ? size : end);
            if (end >= 0) {
                silent = true;
                if (hangUp) {
                    client.close();
                }
            }
        }
    }

    private interface Work {
        void run() throws IOException;
    }

    private static void inBackground(Work work) {
        Thread thread = new Thread(() -> {
            try {
                work.run();
            } catch (IOException closed) {
                // Either side hanging up is how a connection ends.
            }
        });
        thread.setDaemon(true);
        thread.start();
    }
}
