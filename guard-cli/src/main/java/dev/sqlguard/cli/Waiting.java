package dev.sqlguard.cli;

import dev.sqlguard.config.ApprovalSettings;
import dev.sqlguard.core.Holds;
import dev.sqlguard.core.approval.ApprovalFailure;
import dev.sqlguard.core.approval.ApprovalStore;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Where a guard's held writes wait: it announces new ones, and drops the SQL of those that have expired. */
final class Waiting implements AutoCloseable {
    private static final System.Logger LOGGER = System.getLogger(Waiting.class.getName());

    private final @Nullable Webhook webhook;
    private final Holds holds;
    private final Chore tidying;

    /** The places are as {@link Holds} takes them. */
    Waiting(Stores stores, ApprovalSettings settings, Map<String, String> places) {
        Webhook hook = settings.webhook() == null ? null : new Webhook(settings.webhook());
        webhook = hook;
        holds = new Holds(
                stores.approvals(),
                stores.audit(),
                Clock.systemUTC(),
                settings.expires(),
                places,
                hook == null ? approval -> {} : hook);
        tidying = new Chore("approvals", Duration.ZERO, Duration.ofMinutes(1), () -> tidy(stores.approvals()));
    }

    Holds holds() {
        return holds;
    }

    private static void tidy(ApprovalStore store) {
        try {
            store.tidy(Instant.now());
        } catch (ApprovalFailure e) {
            LOGGER.log(System.Logger.Level.WARNING, String.valueOf(e.getMessage()));
        }
    }

    @Override
    public void close() {
        tidying.close();
        if (webhook != null) {
            webhook.close();
        }
    }
}
