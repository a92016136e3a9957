package dev.sqlguard.mcp.stdio;

import dev.sqlguard.mcp.Round;
import dev.sqlguard.mcp.Rpc;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The questions that a classic client has yet to answer. A call that waits for one holds no thread and no transaction.
 * Thread-safe.
 */
final class Questions {
    /** Calls that are held while this many wait are answered at once, and their writes are left to the command. */
    static final int MOST = 16;

    private static final Duration PATIENCE = Duration.ofMinutes(5);

    private final Wire wire;
    private final Map<String, Waiting> waiting = new HashMap<>();
    private long asked;
    private boolean closed;

    @SuppressWarnings("ArrayRecordComponent") // It is only written out, and never compared.
    private record Waiting(Object callId, String approvalId, byte[] held, Consumer<Round.Response> resume) {}

    Questions(Wire wire) {
        this.wire = wire;
    }

    /**
     * Asks for a call.
     *
     * @param held the call's response if no answer comes
     */
    void ask(Object callId, Round.Question question, byte[] held, Consumer<Round.Response> resume) {
        String id = add(new Waiting(callId, question.approvalId(), held, resume));
        if (id == null) {
            wire.send(held);
            return;
        }
        Map<String, Object> params = Map.of("message", question.message(), "requestedSchema", question.schema());
        wire.send(Rpc.request(id, "elicitation/create", params));
        CompletableFuture.delayedExecutor(PATIENCE.toSeconds(), TimeUnit.SECONDS)
                .execute(() -> giveUp(id, true));
    }

    /** Takes a response from the client. One to no open question is ignored. */
    void answered(@Nullable Object id, @Nullable Object result) {
        Waiting call = id instanceof String text ? remove(text) : null;
        if (call != null) {
            call.resume().accept(new Round.Response(call.approvalId(), result));
        }
    }

    /** Drops the question of a call that the client has cancelled. Its request stays pending. */
    void withdraw(Object callId) {
        ids(call -> call.callId().equals(callId)).forEach(id -> giveUp(id, false));
    }

    /** Answers the waiting calls as held, since the client's input has ended. */
    void close() {
        synchronized (this) {
            closed = true;
        }
        ids(call -> true).forEach(id -> giveUp(id, true));
    }

    private void giveUp(String id, boolean answer) {
        Waiting call = remove(id);
        if (call != null) {
            wire.send(Rpc.request(null, "notifications/cancelled", Map.of("requestId", id)));
            if (answer) {
                wire.send(call.held());
            }
        }
    }

    private synchronized @Nullable String add(Waiting call) {
        if (closed || waiting.size() >= MOST) {
            return null;
        }
        String id = "approval-" + ++asked;
        waiting.put(id, call);
        return id;
    }

    private synchronized @Nullable Waiting remove(String id) {
        return waiting.remove(id);
    }

    private synchronized List<String> ids(Predicate<Waiting> wanted) {
        return waiting.entrySet().stream()
                .filter(entry -> wanted.test(entry.getValue()))
                .map(Map.Entry::getKey)
                .toList();
    }
}
