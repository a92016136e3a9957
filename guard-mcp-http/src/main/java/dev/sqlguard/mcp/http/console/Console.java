package dev.sqlguard.mcp.http.console;

import dev.sqlguard.core.approval.ApprovalFailure;
import dev.sqlguard.core.audit.AuditFailure;
import dev.sqlguard.core.audit.BadFilter;
import dev.sqlguard.core.key.KeyFailure;
import dev.sqlguard.core.pause.PauseFailure;
import dev.sqlguard.mcp.http.Access;
import dev.sqlguard.mcp.http.Mount;
import dev.sqlguard.mcp.http.Refusal;
import dev.sqlguard.mcp.http.Refused;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The web console, at {@code /console}. Thread-safe. */
public final class Console implements Mount {
    private static final String ROOT = "/console";
    private static final String API = ROOT + "/api/";

    /** Trusted Types with no policy make the browser refuse every way of turning a string into markup. */
    private static final String CONTENT_POLICY =
            "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
                    + " connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
                    + " require-trusted-types-for 'script'; trusted-types 'none'";

    private static final Pattern FILE = Pattern.compile("[a-z-]+\\.(html|js|css|svg)");
    private static final Map<String, String> TYPES =
            Map.of("html", "text/html", "js", "text/javascript", "css", "text/css", "svg", "image/svg+xml");

    private final Records records;
    private final byte[] secret;
    private final @Nullable OneTimeLink link;

    private interface Route<T> {
        Object answer(T request)
                throws Problem, Refused, BadFilter, AuditFailure, ApprovalFailure, KeyFailure, PauseFailure;
    }

    private Console(Records records, byte[] secret, @Nullable OneTimeLink link) {
        this.records = records;
        this.secret = secret;
        this.link = link;
    }

    /** For keys and single sign-on. Servers that have the same secret, of 32 bytes, share their sessions. */
    public static Console central(Records records, byte[] secret) {
        return new Console(records, secret.clone(), null);
    }

    /** For whoever opens the link. The session ends with the process. */
    public static Console local(Records records, OneTimeLink link) {
        return new Console(records, Cookies.randomBytes(), link);
    }

    @Override
    public boolean isOpen(String path) {
        return path.equals(ROOT) || path.startsWith(ROOT + "/");
    }

    @Override
    public void addRoutes(RoutesConfig routes, Access access) {
        Sessions sessions = new Sessions(records, secret, link, access);
        routes.get(ROOT, Console::page);
        routes.get(ROOT + "/callback", context -> file(context, "index.html"));
        routes.get(ROOT + "/{file}", context -> file(context, context.pathParam("file")));

        routes.get(API + "sign-in", json(context -> sessions.ways()));
        routes.post(API + "sign-in-by-key", json(sessions::byKey));
        routes.post(API + "sign-in-by-link", json(sessions::byLink));
        routes.post(API + "sign-in-by-provider", json(sessions::byProvider));
        routes.post(API + "sign-on", json(sessions::toProvider));
        routes.post(API + "sign-out", json(sessions::signOut));

        Function<Route<Visit>, Handler> signedIn =
                route -> json(context -> route.answer(new Visit(sessions.viewer(context), context, access)));
        ActivityRoutes activity = new ActivityRoutes(records);
        ApprovalRoutes approvals = new ApprovalRoutes(records.approvals());
        ControlRoutes controls = new ControlRoutes(records);
        RuleRoutes rules = new RuleRoutes(records);
        routes.get(
                API + "session",
                signedIn.apply(visit -> controls.session(visit)
                        .with("pending", approvals.pending(visit).size())));
        routes.get(API + "overview", signedIn.apply(activity::overview));
        routes.get(API + "calls", signedIn.apply(activity::calls));
        routes.get(API + "calls/{id}", signedIn.apply(activity::call));
        routes.get(API + "events", signedIn.apply(activity::events));
        routes.get(API + "approvals", signedIn.apply(approvals::list));
        routes.get(API + "approvals/{id}", signedIn.apply(approvals::show));
        routes.post(API + "approvals/{id}/approve", signedIn.apply(approvals::approve));
        routes.post(API + "approvals/{id}/reject", signedIn.apply(approvals::reject));
        routes.post(API + "pause", signedIn.apply(controls::pause));
        routes.post(API + "resume", signedIn.apply(controls::resume));
        routes.get(API + "keys", signedIn.apply(controls::keys));
        routes.post(API + "keys/{id}/revoke", signedIn.apply(controls::revoke));
        routes.get(API + "rules", signedIn.apply(rules::rules));
        routes.post(API + "verdict", signedIn.apply(rules::verdict));
    }

    /** The page's links are relative, so that it works under a proxy's prefix, and they need the closing slash. */
    private static void page(Context context) throws IOException {
        if (context.req().getRequestURI().endsWith("/")) {
            file(context, "index.html");
        } else {
            context.status(302).header("Location", "console/");
        }
    }

    private static void file(Context context, String name) throws IOException {
        protect(context);
        try (InputStream in = FILE.matcher(name).matches() ? Console.class.getResourceAsStream(name) : null) {
            if (in == null) {
                context.status(404).result("There is no such page.\n");
            } else {
                context.contentType(TYPES.get(name.substring(name.indexOf('.') + 1)) + "; charset=utf-8")
                        .result(in.readAllBytes());
            }
        }
    }

    private static Handler json(Route<Context> route) {
        return context -> {
            protect(context);
            // No other origin can add a header, since the server answers no preflight request.
            if (context.header(Sessions.PROOF) == null) {
                throw new Refused(Refusal.CREDENTIAL, "", "Only the console's own pages call this.");
            }
            Object body;
            try {
                body = route.answer(context);
            } catch (Problem problem) {
                body = error(context, problem.status(), problem);
            } catch (BadFilter problem) {
                body = error(context, 400, problem);
            } catch (AuditFailure | ApprovalFailure | KeyFailure | PauseFailure failure) {
                body = error(context, 503, failure);
            }
            context.contentType("application/json").result(Visit.JSON.writeValueAsBytes(body));
        };
    }

    private static View error(Context context, int status, Exception cause) {
        context.status(status);
        return new View().with("error", new View().with("message", cause.getMessage()));
    }

    private static void protect(Context context) {
        context.header("Content-Security-Policy", CONTENT_POLICY)
                .header("X-Frame-Options", "DENY")
                .header("Referrer-Policy", "same-origin")
                .header("Cross-Origin-Opener-Policy", "same-origin")
                .header("Cross-Origin-Resource-Policy", "same-origin");
    }
}
