package dev.sqlguard.mcp.http;

import dev.sqlguard.core.Permit;
import dev.sqlguard.mcp.Rpc;
import java.util.Set;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;
import org.jspecify.annotations.Nullable;

/** Streamable HTTP. Each POST gets one JSON reply; there is no stream to open and no session to end. */
record McpEndpoint(McpRequest.Context context) {
    static final Set<String> PATHS = Set.of("/mcp", "/mcp/", "/");

    void serve(Admission admission, Request request, Response response, Callback done) throws Refused {
        Access.requireRole(admission.caller(), Permit.Role.AGENT);
        if (!request.getMethod().equals("POST")) {
            Reply.error(405, null, Rpc.INVALID_REQUEST, "Send each message with POST.")
                    .with("Allow", "POST")
                    .sendUnread(response, done);
        } else if (!isJson(request.getHeaders().get(HttpHeader.CONTENT_TYPE))) {
            Reply.error(415, null, Rpc.INVALID_REQUEST, "Set Content-Type to application/json.")
                    .sendUnread(response, done);
        } else if (request.getLength() > Rpc.LONGEST_MESSAGE
                && request.getHeaders().contains(HttpHeader.EXPECT)) {
            throw new Refused(Refusal.TOO_LARGE, admission.caller().name());
        } else {
            new McpRequest(context, admission, request, response, done).start();
        }
    }

    private static boolean isJson(@Nullable String type) {
        return type != null
                && (type.equals(Reply.TYPE) || type.split(";", 2)[0].strip().equalsIgnoreCase(Reply.TYPE));
    }
}
