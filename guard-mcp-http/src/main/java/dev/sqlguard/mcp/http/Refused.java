package dev.sqlguard.mcp.http;

import org.jspecify.annotations.Nullable;

/** Ends a request with a refusal, which the server records and answers. A mounted route may let it escape. */
public final class Refused extends Exception {
    private final Refusal refusal;
    private final String actor;

    /** The actor is the caller's name where it has been proved, and otherwise empty. */
    public Refused(Refusal refusal, String actor) {
        this(refusal, actor, refusal.message());
    }

    /** With words for the client in place of the refusal's usual ones. */
    public Refused(Refusal refusal, String actor, String message) {
        super(message, null, false, false);
        this.refusal = refusal;
        this.actor = actor;
    }

    public Refusal refusal() {
        return refusal;
    }

    Reply reply(@Nullable Object id) {
        return refusal.reply(id, String.valueOf(getMessage()));
    }

    String actor() {
        return actor;
    }
}
