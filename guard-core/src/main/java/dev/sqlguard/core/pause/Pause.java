package dev.sqlguard.core.pause;

/**
 * Which calls are stopped. A caller's name matches in any letter case, since a stop button must not miss.
 *
 * @param caller empty for every caller
 */
public record Pause(String caller, boolean writesOnly) {

    public boolean stops(String name, boolean write) {
        return (caller.isEmpty() || caller.equalsIgnoreCase(name)) && (write || !writesOnly);
    }

    /** Whether this stops every call that the other does. */
    public boolean includes(Pause other) {
        return stops(other.caller, other.writesOnly);
    }

    /** Such as "all writes" or "all calls by alice". */
    public String describe() {
        return (writesOnly ? "all writes" : "all calls") + (caller.isEmpty() ? "" : " by " + caller);
    }
}
