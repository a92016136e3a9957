package dev.sqlguard.mcp.stdio;

import dev.sqlguard.core.Caller;
import dev.sqlguard.core.Cancellation;
import dev.sqlguard.mcp.Bugs;
import dev.sqlguard.mcp.Envelope;
import dev.sqlguard.mcp.Generations;
import dev.sqlguard.mcp.Incoming;
import dev.sqlguard.mcp.Message;
import dev.sqlguard.mcp.Round;
import dev.sqlguard.mcp.Rpc;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.SequenceInputStream;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Takes the client's lines in order. Tool calls are queued, and all else is answered at once. For one thread at a time. */
final class Inbox {
    private final Generations generations;
    private final Calls calls;
    private final Wire wire;
    private final String user;
    private final @Nullable Questions questions;
    private String client = "";
    private boolean clientCanAsk;

    /** Without {@code questions}, no client is asked for an approval. */
    Inbox(Generations generations, Calls calls, Wire wire, String user, @Nullable Questions questions) {
        this.questions = questions;
        this.generations = generations;
        this.calls = calls;
        this.wire = wire;
        this.user = user;
    }

    void take(Lines lines) throws IOException {
        byte[] bytes = lines.upTo(Rpc.LONGEST_MESSAGE + 1);
        if (bytes.length > Rpc.LONGEST_MESSAGE) {
            refuse(Incoming.idOf(new SequenceInputStream(new ByteArrayInputStream(bytes), lines)), Rpc.TOO_LARGE);
            return;
        }
        // A response is never answered, which could start an endless exchange of errors.
        Incoming incoming = Incoming.read(bytes);
        if (incoming instanceof Message message) {
            take(message, bytes.length);
        } else if (incoming instanceof Incoming.Response response && questions != null) {
            questions.answered(response.id(), response.result());
        } else if (incoming instanceof Incoming.Malformed malformed) {
            String hint = malformed.code() == Rpc.PARSE_ERROR ? " Each message is one line." : "";
            wire.send(Rpc.error(malformed.id(), malformed.code(), malformed.reason() + hint));
        }
    }

    private void take(Message message, int bytes) {
        Object id = message.id();
        if (id != null) {
            request(id, message, bytes);
        } else if (message.method().equals("notifications/cancelled")) {
            Optional.ofNullable(message.params().get("requestId")).ifPresent(this::withdraw);
        }
    }

    private void request(Object id, Message request, int bytes) {
        if (request.method().equals("initialize")) {
            client = request.client();
            // A capability that names no mode stands for forms.
            clientCanAsk = request.params().get("capabilities") instanceof Map<?, ?> capabilities
                    && capabilities.get("elicitation") instanceof Map<?, ?> modes
                    && (modes.containsKey("form") || !modes.containsKey("url"));
        }
        if (request.method().equals("tools/call")) {
            start(new ToolCall(id, request, bytes, client, clientCanAsk), null);
        } else {
            wire.send(answer(request, new Envelope(new Caller(user, client), new Cancellation(), null)));
        }
    }

    private record ToolCall(Object id, Message request, int bytes, String client, boolean canAsk) {}

    private void start(ToolCall call, Round.@Nullable Response response) {
        Round round = questions == null ? null : new Round(call.canAsk(), response);
        Function<Cancellation, byte[]> work = cancellation ->
                answer(call.request(), new Envelope(new Caller(user, call.client()), cancellation, round));
        Consumer<byte[]> reply = answer -> {
            Round.Question question = round == null ? null : round.question().orElse(null);
            if (questions == null || question == null) {
                wire.send(answer);
            } else {
                questions.ask(call.id(), question, answer, given -> start(call, given));
            }
        };
        calls.start(call.id(), call.bytes(), work, reply).ifPresent(reason -> refuse(call.id(), reason));
    }

    private void withdraw(Object id) {
        calls.withdraw(id);
        if (questions != null) {
            questions.withdraw(id);
        }
    }

    private byte[] answer(Message request, Envelope envelope) {
        try {
            return request.isModern()
                    ? generations.answerModern(request, envelope).body()
                    : generations.answerClassic(request, envelope);
        } catch (RuntimeException | Error e) {
            Bugs.log("a request", e);
            return Rpc.error(request.id(), Rpc.INTERNAL_ERROR, "Internal error");
        }
    }

    private void refuse(@Nullable Object id, String reason) {
        wire.send(Rpc.error(id, Rpc.INVALID_REQUEST, reason));
    }
}
