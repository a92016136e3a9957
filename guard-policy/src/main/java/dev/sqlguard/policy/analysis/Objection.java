package dev.sqlguard.policy.analysis;

import dev.sqlguard.policy.Code;
import dev.sqlguard.policy.syntax.Name;

/** A finding whose position is still an offset. */
public record Objection(Code code, int offset, String message) {
    private static final int MAX_SHOWN = 100;

    /** One that points at a name, and whose message starts with it. */
    public static Objection about(Name name, Code code, String rest) {
        return new Objection(code, name.offset(), shown(name) + rest);
    }

    /** A name as a message shows it. */
    public static String shown(Name name) {
        String written = name.written();
        return written.codePointCount(0, written.length()) > MAX_SHOWN
                ? written.substring(0, written.offsetByCodePoints(0, MAX_SHOWN)) + "..."
                : written;
    }
}
