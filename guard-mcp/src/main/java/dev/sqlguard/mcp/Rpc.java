package dev.sqlguard.mcp;

import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.json.JsonFactory;

/** JSON-RPC's bounds, and the messages that we send, as UTF-8 with no line break. The same on every transport. */
public final class Rpc {
    public static final int PARSE_ERROR = -32_700;
    public static final int INVALID_REQUEST = -32_600;
    public static final int METHOD_NOT_FOUND = -32_601;
    public static final int INVALID_PARAMS = -32_602;
    public static final int INTERNAL_ERROR = -32_603;

    /** Room for the longest SQL with every character escaped, so that the guard is the one to refuse longer SQL. */
    public static final int LONGEST_MESSAGE = 8 << 20;

    /** A real message has about a hundred. Bytes alone are no bound: a list of empty objects grows twentyfold when read. */
    private static final int MOST_TOKENS = 4096;

    public static final String UNREADABLE =
            "Parse error. Send one UTF-8 JSON object, with no repeated key and at most " + MOST_TOKENS + " tokens.";
    static final String NO_OBJECT = "A message is one JSON object. Batches are not supported.";
    public static final String NO_REQUEST =
            "A request has \"jsonrpc\":\"2.0\", a method, a string or integer id, and an object as params.";
    public static final String TOO_LARGE = "The message is over 8 MiB. Send less SQL in each call.";

    /** For what a client sends. With a repeated key, it could show the person one {@code sql} while we ran the other. */
    public static final JsonFactory INCOMING = JsonFactory.builder()
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .streamReadConstraints(
                    StreamReadConstraints.builder().maxTokenCount(MOST_TOKENS).build())
            .build();

    private Rpc() {}

    public static byte[] error(@Nullable Object id, int code, String message) {
        return error(id, code, message, Map.of());
    }

    public static byte[] error(@Nullable Object id, int code, String message, Map<String, ?> data) {
        return message(fields -> {
            fields.value("id", id);
            fields.object("error", error -> {
                error.value("code", code);
                error.value("message", message);
                if (!data.isEmpty()) {
                    error.value("data", data);
                }
            });
        });
    }

    /** With no id, it is a notification. */
    public static byte[] request(@Nullable String id, String method, Map<String, ?> params) {
        return message(fields -> {
            fields.text("id", id);
            fields.value("method", method);
            fields.value("params", params);
        });
    }

    static byte[] result(@Nullable Object id, Consumer<Fields> result) {
        return message(fields -> {
            fields.value("id", id);
            fields.object("result", result);
        });
    }

    private static byte[] message(Consumer<Fields> content) {
        return Fields.bytes(fields -> {
            fields.value("jsonrpc", "2.0");
            content.accept(fields);
        });
    }
}
