package dev.sqlguard.mcp.http;

import dev.sqlguard.core.Caller;

/**
 * How a request was let in.
 *
 * @param presented the key or token, for checking it again after a wait
 * @param overRate marks a small MCP message from a caller over the rate. It is refused unless it is a notification
 */
record Admission(Caller caller, String presented, boolean overRate) {
    @Override
    public String toString() {
        return caller.name();
    }
}
