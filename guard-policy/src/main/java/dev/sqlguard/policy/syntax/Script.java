package dev.sqlguard.policy.syntax;

import java.util.List;

/**
 * Parsed text, in the parts that are sent to the server one by one. Parts without a statement are left out.
 *
 * @param operators PostgreSQL's operators in the text, but for the everyday ones. Each may call a user's function
 */
public record Script(List<Part> parts, List<Identifier> operators) {
    /**
     * A T-SQL batch without its GO line, or a PostgreSQL or SQLite statement from its first token to its last, without
     * the semicolon. It spans {@code [start, end)}.
     */
    public record Part(int start, int end, List<Statement> statements) {}
}
