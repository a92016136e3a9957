package dev.sqlguard.mcp.http;

import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.BufferUtil;
import org.eclipse.jetty.util.Callback;
import org.jspecify.annotations.Nullable;

/**
 * Lets a reply's writer go on before the reply is sent. A servlet's write waits for room in the socket, and a client that sends
 * many requests and reads nothing leaves none, so each such connection would hold a thread, with no credential needed.
 */
final class Unblocked extends Handler.Wrapper {
    /** More than any reply that needs no credential. The writer of a longer one waits for the rest. */
    private static final int MOST_COPIED = 256 << 10;

    @Override
    public boolean handle(Request request, Response response, Callback callback) throws Exception {
        Queued queued = new Queued(request, response);
        return super.handle(request, queued, Callback.from(() -> queued.afterSending(callback), callback::failed));
    }

    private static final class Queued extends Response.Wrapper {
        // Jetty orders a response's writes, each after the callback of the one before.
        private CompletableFuture<Void> sent = CompletableFuture.completedFuture(null);
        private long length;

        Queued(Request request, Response response) {
            super(request, response);
        }

        @Override
        public void write(boolean last, @Nullable ByteBuffer content, Callback callback) {
            length += BufferUtil.length(content);
            boolean behind = length <= MOST_COPIED;
            ByteBuffer bytes = behind && content != null
                    ? ByteBuffer.allocate(content.remaining()).put(content).flip()
                    : content;
            sent = sent.thenCompose(
                    done -> Callback.Completable.with(written -> getWrapped().write(last, bytes, written)));
            if (behind && !sent.isCompletedExceptionally()) {
                callback.succeeded();
            } else {
                afterSending(callback);
            }
        }

        void afterSending(Callback callback) {
            callback.completeWith(sent);
        }
    }
}
