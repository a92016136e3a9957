package dev.sqlguard.mcp.http;

import dev.sqlguard.core.audit.AuditLog;
import dev.sqlguard.core.key.KeyStore;
import dev.sqlguard.mcp.Bugs;
import io.javalin.Javalin;
import io.javalin.compression.CompressionStrategy;
import io.javalin.config.JavalinConfig;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.eclipse.jetty.ee10.servlet.ServletContextRequest;
import org.eclipse.jetty.http.UriCompliance;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.jspecify.annotations.Nullable;

/** The central server. It keeps no session, so any replica can answer any request. Thread-safe. */
public final class HttpServer {
    /** Threads beyond those that calls can take, for probes, refusals and cancellations. */
    private static final int SPARE_THREADS = 64;

    private static final int BACKLOG = 1024;

    /** A token that lists many groups outgrows Jetty's 8 KiB. */
    private static final int LONGEST_HEADERS = 32 << 10;

    /** Longer than a load balancer's usual minute, so that it never reuses a connection as we close it. */
    private static final Duration IDLE = Duration.ofSeconds(75);

    private static final Duration ROLL_BACK = Duration.ofSeconds(5);

    /**
     * What stays the same for as long as the server runs. The caller keeps ownership of the stores.
     *
     * @param storeWorks asked for {@code /readyz}; it may block
     * @param version SQL Guard's own, for clients
     */
    public record Services(
            KeyStore keys,
            AuditLog audit,
            BooleanSupplier storeWorks,
            Metrics metrics,
            List<Mount> mounts,
            String version) {}

    /**
     * Where to listen.
     *
     * @param port 0 for any free one
     * @param bodyTimeout how long a request's body may take to arrive
     * @param mostWaiting how many connections are kept that wait on their clients
     */
    public record Listener(String host, int port, Duration bodyTimeout, int mostWaiting) {
        public Listener(String host, int port) {
            this(host, port, Duration.ofSeconds(10), 4096);
        }
    }

    private final Current current;
    private final Calls calls = new Calls();
    private final RefusalLog refusalLog;
    private final SslContextFactory.@Nullable Server tls;
    private final Javalin javalin;

    private HttpServer(Listener listener, Services services, Configuration first) {
        current = new Current(first, services.version());
        refusalLog = new RefusalLog(services.audit(), services.metrics());
        tls = first.tls() == null ? null : new SslContextFactory.Server();
        if (tls != null) {
            tls.setSslContext(first.tls());
        }
        javalin = Javalin.create(config -> configure(config, listener, services));
    }

    /**
     * Returns once the server is listening.
     *
     * @throws IOException when the address cannot be bound. The configuration has then been retired
     */
    public static HttpServer start(Listener listener, Services services, Configuration first) throws IOException {
        HttpServer server = new HttpServer(listener, services, first);
        try {
            server.javalin.start();
            return server;
        } catch (RuntimeException e) {
            server.release();
            Throwable cause = e;
            while (cause.getCause() != null) {
                cause = cause.getCause();
            }
            throw new IOException(Objects.requireNonNullElse(cause.getMessage(), "the host name is unknown"), e);
        }
    }

    public int port() {
        return javalin.port();
    }

    /** New requests get this configuration. Running calls finish under the one that they began with. */
    public void reload(Configuration next) {
        if (tls != null && next.tls() != null) {
            try {
                tls.reload(factory -> factory.setSslContext(next.tls()));
            } catch (Exception e) {
                Bugs.log("renewing the certificate", e);
            }
        }
        current.replace(next);
    }

    /** Takes no more connections, gives running calls this long, then cancels the rest and lets them roll back. */
    public void stop(Duration drain) {
        CompletableFuture<Void> quiet =
                javalin.jettyServer().server().getConnectors()[0].shutdown();
        if (!within(quiet, drain)) {
            calls.cancelAll();
            within(quiet, ROLL_BACK);
        }
        // A call whose client has gone holds no connection open.
        calls.cancelAll();
        within(calls.idle(), ROLL_BACK);
        javalin.stop();
        release();
    }

    private void release() {
        calls.close();
        refusalLog.close();
        current.close();
    }

    private static boolean within(CompletableFuture<Void> done, Duration limit) {
        return done.handle((result, failure) -> true)
                .completeOnTimeout(false, limit.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }

    private void configure(JavalinConfig config, Listener listener, Services services) {
        QueuedThreadPool threads =
                new QueuedThreadPool(Turns.MOST_RUNNING + SigningKeys.MOST_WAITING + SPARE_THREADS, 4);
        threads.setName("sqlguard-http");
        Turns turns = new Turns(threads);
        services.metrics().gauge("sqlguard.running.calls", "Calls that have their turn", turns::running);
        services.metrics().gauge("sqlguard.waiting.calls", "Calls that wait for their turn", turns::waiting);
        List<Mount> mounts = new ArrayList<>(services.mounts());
        mounts.add(new Operations(current, services.metrics(), services.storeWorks()));
        Access access = new Access(services.keys(), current, new Bodies(listener.bodyTimeout()));
        Refusals refusals = new Refusals(current, refusalLog);
        McpRequest.Context shared =
                new McpRequest.Context(current, access, turns, calls, refusals, listener.bodyTimeout());
        // Javalin puts its servlet inside the innermost of these. MCP does not pass through it.
        OpenConnections connections =
                new OpenConnections(listener.mostWaiting(), new Gate(shared, mounts, new Unblocked()));

        config.startup.showJavalinBanner = false;
        config.startup.showOldJavalinVersionWarning = false;
        config.startup.startupWatcherEnabled = false;
        config.http.compressionStrategy = CompressionStrategy.NONE;
        config.jetty.threadPool = threads;
        config.jetty.addConnector((server, http) -> connector(server, http, listener, connections));
        config.jetty.modifyServer(server -> server.setHandler(connections));
        mounts.forEach(mount -> mount.addRoutes(config.routes, access));
        config.routes.exception(
                Refused.class,
                (refused, context) -> refusals.answer(
                                refused, ServletContextRequest.getServletContextRequest(context.req()), null)
                        .send(context));
        config.routes.exception(Exception.class, (failure, context) -> {
            Bugs.log("a route", failure);
            context.status(500).result("Internal error\n");
        });
    }

    private ServerConnector connector(
            Server server, HttpConfiguration http, Listener listener, OpenConnections connections) {
        http.setSendServerVersion(false);
        // Javalin lets ambiguous paths in, on which the servlet API then throws.
        http.setUriCompliance(UriCompliance.DEFAULT);
        http.setRequestHeaderSize(LONGEST_HEADERS);
        // Jetty otherwise reuses a connection's earlier header for one that differs only in letter case.
        http.setHeaderCacheCaseSensitive(true);
        if (tls != null) {
            // The gate checks the host, and a probe calls by an address that is not in the certificate.
            http.addCustomizer(new SecureRequestCustomizer(false));
        }
        HttpConnectionFactory factory = new HttpConnectionFactory(http);
        factory.addEventListener(connections);
        ServerConnector connector = new ServerConnector(server, tls, factory);
        connector.setHost(listener.host());
        connector.setPort(listener.port());
        connector.setAcceptQueueSize(BACKLOG);
        connector.setIdleTimeout(IDLE.toMillis());
        return connector;
    }
}
