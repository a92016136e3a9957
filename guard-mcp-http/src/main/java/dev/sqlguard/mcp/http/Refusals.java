package dev.sqlguard.mcp.http;

import dev.sqlguard.core.signon.SignOn;
import org.eclipse.jetty.server.Request;
import org.jspecify.annotations.Nullable;

/** Has each refused request recorded, and words its reply. Thread-safe. */
record Refusals(Current current, RefusalLog log) {
    Reply answer(Refused refused, Request request, @Nullable Object id) {
        log.add(refused.refusal(), refused.actor(), Access.address(request));
        Reply reply = refused.reply(id);
        return refused.refusal() == Refusal.CREDENTIAL ? reply.with("WWW-Authenticate", challenge(request)) : reply;
    }

    /** RFC 6750 and RFC 9728. It is the same for every bad credential, so that it hints at nothing. */
    private String challenge(Request request) {
        StringBuilder challenge = new StringBuilder("Bearer realm=\"sqlguard\"");
        if (!Gate.presented(request).isEmpty()) {
            challenge.append(", error=\"invalid_token\"");
        }
        Configuration configuration = current.get().configuration();
        SignOn signOn = configuration.signOn();
        if (signOn != null) {
            challenge
                    .append(", resource_metadata=\"")
                    .append(configuration.network().baseUrl(request))
                    .append(Operations.METADATA)
                    .append(request.getHttpURI().getPath().equals("/") ? "\"" : "/mcp\"");
            if (!signOn.scopes().isEmpty()) {
                challenge
                        .append(", scope=\"")
                        .append(String.join(" ", signOn.scopes()))
                        .append('"');
            }
        }
        return challenge.toString();
    }
}
