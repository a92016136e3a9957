package dev.sqlguard.mcp;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One JSON-RPC request or notification.
 *
 * @param id absent for a notification
 */
public record Message(@Nullable Object id, String method, Map<?, ?> params) implements Incoming {
    /** The revision that a request of the newer generation names. */
    public @Nullable Object revision() {
        return params.get("_meta") instanceof Map<?, ?> meta
                ? meta.get("io.modelcontextprotocol/protocolVersion")
                : null;
    }

    /** Decided for each request, because a client may probe with one generation and go on in the other. */
    public boolean isModern() {
        return revision() != null || method.equals("server/discover");
    }

    /** The client that an {@code initialize} names; empty when it names none. */
    public String client() {
        return params.get("clientInfo") instanceof Map<?, ?> info
                ? Envelope.client(info.get("name"), info.get("version"))
                : "";
    }
}
