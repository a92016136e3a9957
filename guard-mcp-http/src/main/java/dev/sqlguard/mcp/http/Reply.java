package dev.sqlguard.mcp.http;

import dev.sqlguard.mcp.Rpc;
import io.javalin.http.Context;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.Stream;
import org.eclipse.jetty.http.HttpField;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.PreEncodedHttpField;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/** An HTTP status with a JSON body, or with none. */
@SuppressWarnings("ArrayRecordComponent") // The body is only written out, and never compared.
record Reply(int status, List<HttpField> headers, byte[] body) {
    static final String TYPE = "application/json";
    static final Reply ACCEPTED = new Reply(202, List.of(), new byte[0]);
    static final JsonMapper JSON = new JsonMapper();

    private static final List<HttpField> TYPED = List.of(new PreEncodedHttpField(HttpHeader.CONTENT_TYPE, TYPE));

    static Reply json(int status, byte[] body) {
        return new Reply(status, TYPED, body);
    }

    static Reply error(int status, @Nullable Object id, int code, String message) {
        return json(status, Rpc.error(id, code, message));
    }

    Reply with(String name, String value) {
        return new Reply(
                status,
                Stream.concat(headers.stream(), Stream.of(new HttpField(name, value)))
                        .toList(),
                body);
    }

    /** Never blocks. */
    void send(Response response, Callback sent) {
        response.setStatus(status);
        headers.forEach(response.getHeaders()::put);
        response.write(true, ByteBuffer.wrap(body), sent);
    }

    /** For a request whose body nobody reads. If that is still arriving, the client is told that the connection ends. */
    void sendUnread(Response response, Callback sent) {
        (response.getRequest().consumeAvailable() ? this : with("Connection", "close")).send(response, sent);
    }

    /** For a mounted route. */
    void send(Context context) {
        headers.forEach(header -> context.header(header.getName(), header.getValue()));
        context.status(status).result(body);
    }
}
