package dev.sqlguard.mcp.http;

import dev.sqlguard.mcp.Envelope;
import dev.sqlguard.mcp.Generations;
import dev.sqlguard.mcp.Message;
import dev.sqlguard.mcp.Rpc;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Chooses a request's protocol generation by its headers too, and gives each error its HTTP status. Thread-safe. */
record Protocols(Generations generations) {
    private static final int HEADER_MISMATCH = -32_020;
    private static final int UNSUPPORTED_REVISION = -32_022;

    /** Does the work on this thread. */
    Reply answer(Message request, McpHeaders headers, Envelope envelope) {
        if (request.method().equals("initialize")) {
            return classic(request, envelope).with(McpHeaders.SESSION, McpHeaders.newSession(request));
        }
        String revision = headers.revision();
        if (!request.isModern() && !revision.equals(Generations.MODERN_REVISION)) {
            return revision.isEmpty() || Generations.CLASSIC_REVISIONS.contains(revision)
                    ? classic(request, envelope)
                    : unsupported(request, revision);
        }
        Optional<String> mismatch = headers.mismatch(request);
        if (mismatch.isPresent()) {
            return Reply.error(400, request.id(), HEADER_MISMATCH, mismatch.get());
        }
        Generations.Response response = generations.answerModern(request, envelope);
        return Reply.json(response.error().isPresent() ? status(response.error().getAsInt()) : 200, response.body());
    }

    private Reply classic(Message request, Envelope envelope) {
        return Reply.json(200, generations.answerClassic(request, envelope));
    }

    private static Reply unsupported(Message request, String revision) {
        List<String> supported = Stream.concat(
                        Stream.of(Generations.MODERN_REVISION), Generations.CLASSIC_REVISIONS.stream())
                .toList();
        return Reply.json(
                400,
                Rpc.error(
                        request.id(),
                        UNSUPPORTED_REVISION,
                        "Unsupported protocol version",
                        Map.of("supported", supported, "requested", revision)));
    }

    private static int status(int code) {
        return switch (code) {
            case Rpc.METHOD_NOT_FOUND -> 404;
            case Rpc.INTERNAL_ERROR -> 200;
            default -> 400;
        };
    }
}
