package dev.sqlguard.mcp;

import dev.sqlguard.core.Caller;
import dev.sqlguard.core.Cancellation;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a transport knows of one request.
 *
 * @param caller whom the transport has authenticated. A request that names its own client overrides the caller's
 * @param round absent where held writes are never put to the client's user
 */
public record Envelope(
        Caller caller, Cancellation cancellation, @Nullable Round round) {
    private static final int LONGEST_CLIENT = 200;

    /** Words a client's name and version for the audit log. They are the client's own claim, so they are bounded. */
    public static String client(@Nullable Object name, @Nullable Object version) {
        String text = ((name instanceof String ? name : "") + " " + (version instanceof String ? version : "")).strip();
        return text.substring(0, Math.min(text.length(), LONGEST_CLIENT));
    }

    Reply call(Tool tool, Map<?, ?> arguments) {
        return round == null
                ? tool.call(arguments, caller, cancellation)
                : round.call(tool, arguments, caller, cancellation);
    }
}
