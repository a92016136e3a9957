package dev.sqlguard.mcp.http;

import dev.sqlguard.core.signon.SignOn;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** The routes that need no credential: probes, metrics, and where to get a token. */
final class Operations implements Mount {
    /** An orchestrator calls these from addresses of its own, and they tell nothing. */
    static final Set<String> PROBES = Set.of("/healthz", "/readyz");

    static final String METADATA = "/.well-known/oauth-protected-resource";
    private static final Duration PROBE_WAIT = Duration.ofSeconds(2);
    private static final Duration BETWEEN_PROBES = Duration.ofMillis(200);

    private final Current current;
    private final Metrics metrics;
    private final BooleanSupplier storeWorks;
    private CompletableFuture<Boolean> probe = CompletableFuture.completedFuture(false);
    private long nextProbe = System.nanoTime();

    Operations(Current current, Metrics metrics, BooleanSupplier storeWorks) {
        this.current = current;
        this.metrics = metrics;
        this.storeWorks = storeWorks;
    }

    @Override
    public boolean isOpen(String path) {
        return path.equals("/metrics") || path.startsWith("/.well-known/");
    }

    @Override
    public void addRoutes(RoutesConfig routes, Access access) {
        routes.get("/healthz", context -> context.result("ok\n"));
        routes.get(
                "/readyz",
                context -> context.future(() -> probe().thenAccept(ready ->
                        context.status(ready ? 200 : 503).result(ready ? "ready\n" : "the store does not answer\n"))));
        routes.get(
                "/metrics",
                context -> context.contentType("text/plain; version=0.0.4; charset=utf-8")
                        .result(metrics.scrape()));
        routes.get(METADATA, context -> metadata(context, access, ""));
        routes.get(METADATA + "/mcp", context -> metadata(context, access, "/mcp"));
    }

    /** One probe runs at a time and its answer is kept briefly, so that callers with no credential cannot load the store. */
    private synchronized CompletableFuture<Boolean> probe() {
        if (probe.isDone() && System.nanoTime() - nextProbe >= 0) {
            nextProbe = System.nanoTime() + BETWEEN_PROBES.toNanos();
            probe = CompletableFuture.supplyAsync(
                    storeWorks::getAsBoolean, work -> Calls.daemon(work).start());
        }
        return probe.exceptionally(failure -> false)
                .completeOnTimeout(false, PROBE_WAIT.toMillis(), TimeUnit.MILLISECONDS);
    }

    /** RFC 9728. */
    private void metadata(Context context, Access access, String path) {
        SignOn signOn = current.get().configuration().signOn();
        if (signOn == null) {
            context.status(404).result("Single sign-on is not set up. Use a key.\n");
            return;
        }
        Map<String, Object> metadata = new LinkedHashMap<>();
        metadata.put("resource", access.baseUrl(context.req()) + path);
        metadata.put("resource_name", "SQL Guard");
        metadata.put("authorization_servers", List.of(signOn.issuer()));
        metadata.put("bearer_methods_supported", List.of("header"));
        if (!signOn.scopes().isEmpty()) {
            metadata.put("scopes_supported", signOn.scopes());
        }
        context.contentType("application/json").result(Reply.JSON.writeValueAsBytes(metadata));
    }
}
