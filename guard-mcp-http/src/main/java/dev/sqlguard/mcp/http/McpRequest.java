package dev.sqlguard.mcp.http;

import dev.sqlguard.core.Caller;
import dev.sqlguard.core.Cancellation;
import dev.sqlguard.core.Credential;
import dev.sqlguard.mcp.Bugs;
import dev.sqlguard.mcp.Envelope;
import dev.sqlguard.mcp.Incoming;
import dev.sqlguard.mcp.Message;
import dev.sqlguard.mcp.Rpc;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;
import org.jspecify.annotations.Nullable;

/** One POST of an authenticated agent, from its first byte to its reply. Thread-safe. */
final class McpRequest implements Exchange.Listener {
    /** What all requests share. */
    record Context(Current current, Access access, Turns turns, Calls calls, Refusals refusals, Duration bodyTimeout) {}

    /** How a client names a call to cancel. The subject keeps it from naming anyone else's. */
    record Name(String subject, String session, @Nullable Object id) {}

    private record Waiting(Name name, Runnable call, long deadline) {}

    /** A call that starts later than this after its credential was checked has it checked again. */
    private static final Duration FRESH = Duration.ofMillis(100);

    private final Context context;
    private final Admission admission;
    private final McpHeaders headers;
    private final Caller caller;
    private final Credential credential;
    private final Request request;
    private final Exchange exchange;
    private final long began = System.nanoTime();
    private final Cancellation cancellation = new Cancellation();
    private final AtomicBoolean cancelled = new AtomicBoolean();
    private volatile @Nullable Waiting waiting;

    McpRequest(Context context, Admission admission, Request request, Response response, Callback done) {
        this.context = context;
        this.admission = admission;
        this.request = request;
        headers = McpHeaders.of(request);
        caller = admission.caller().withClient(headers.client());
        credential = Objects.requireNonNull(caller.credential());
        exchange = new Exchange(request, response, done, context.turns(), caller.name(), this);
    }

    void start() {
        context.calls().add(this);
        exchange.start();
    }

    @Override
    public void received(byte[] body) {
        guarded(null, () -> read(body));
    }

    private void read(byte[] body) {
        Incoming incoming = Incoming.read(body);
        if (incoming instanceof Message message) {
            take(message);
        } else if (incoming instanceof Incoming.Malformed malformed) {
            reject(malformed.id(), malformed.code(), malformed.reason());
        } else if (incoming instanceof Incoming.Response) {
            reject(null, Rpc.INVALID_REQUEST, Rpc.NO_REQUEST);
        } else {
            reject(null, Rpc.PARSE_ERROR, Rpc.UNREADABLE);
        }
    }

    private void reject(@Nullable Object id, int code, String reason) {
        exchange.reply(admission.overRate() ? refusal(Refusal.RATE, id) : Reply.error(400, id, code, reason));
    }

    private void take(Message message) {
        if (message.id() == null) {
            if (message.method().equals("notifications/cancelled")) {
                context.calls().cancel(name(message.params().get("requestId")));
            }
            exchange.reply(Reply.ACCEPTED);
        } else if (admission.overRate()) {
            exchange.reply(refusal(Refusal.RATE, message.id()));
        } else if (message.method().equals("tools/call")) {
            Deployed deployed = context.current().get();
            Runnable call = () -> call(message);
            waiting = new Waiting(
                    name(message.id()),
                    call,
                    System.nanoTime() + deployed.longestWait().toNanos());
            context.turns().run(caller.name(), deployed.configuration().concurrency(), call);
        } else {
            answer(message);
        }
    }

    private void call(Message message) {
        try {
            guarded(message.id(), () -> answerIfStillAdmitted(message));
        } finally {
            context.turns().finish(caller.name());
        }
    }

    /** Otherwise the writes that a stolen key has queued would start after its revocation. */
    private void answerIfStillAdmitted(Message message) {
        try {
            if (System.nanoTime() - began > FRESH.toNanos()) {
                context.access().holder(admission.presented(), credential.address());
            }
            answer(message);
        } catch (Refused refused) {
            exchange.reply(refusal(refused.refusal(), message.id()));
        }
    }

    /** Replies before letting go, since the last call of a replaced configuration then closes its engines. */
    private void answer(Message message) {
        context.current().using(deployed -> {
            Reply reply =
                    deployed.protocolsFor(caller).answer(message, headers, new Envelope(caller, cancellation, null));
            exchange.reply(reply);
            return reply;
        });
    }

    private void guarded(@Nullable Object id, Runnable work) {
        try {
            work.run();
        } catch (RuntimeException | Error e) {
            Bugs.log("a request", e);
            exchange.reply(Reply.error(500, id, Rpc.INTERNAL_ERROR, "Internal error"));
        }
    }

    /** Ends whatever has waited too long, and cancels a call that nobody is waiting for. */
    void inspect() {
        Waiting call = waiting;
        if (call == null) {
            if (System.nanoTime() - began > context.bodyTimeout().toNanos()) {
                exchange.stopReading(true);
            }
        } else if (System.nanoTime() - call.deadline() > 0 && context.turns().withdraw(caller.name(), call.call())) {
            exchange.reply(refusal(Refusal.BUSY, call.name().id()));
        } else if (exchange.isAbandoned()) {
            cancel();
        }
    }

    /** A call that is still waiting reaches the guard in its turn, and is recorded as cancelled. */
    void cancel() {
        if (!cancelled.getAndSet(true)) {
            context.calls().stop(cancellation);
        }
    }

    @Nullable
    Name name() {
        Waiting call = waiting;
        return call == null ? null : call.name();
    }

    private Name name(@Nullable Object id) {
        return new Name(credential.subject(), headers.session(), id);
    }

    @Override
    public Reply refusal(Refusal refusal, @Nullable Object id) {
        return context.refusals().answer(new Refused(refusal, caller.name()), request, id);
    }

    @Override
    public void ended() {
        context.calls().remove(this);
    }
}
