package dev.sqlguard.policy.grammar;

import dev.sqlguard.policy.Dialect;
import dev.sqlguard.policy.lexer.Token;
import dev.sqlguard.policy.syntax.Script;
import dev.sqlguard.policy.syntax.Statement;
import java.util.ArrayList;
import java.util.List;

/** Cuts PostgreSQL's or SQLite's tokens into statements at semicolons, and parses each. Thread-safe. */
public final class Scripts {
    private Scripts() {}

    /**
     * Stops after a forbidden statement, since the body of a trigger or routine has semicolons of its own.
     *
     * @throws SyntaxException if the text before it is not understood
     */
    public static Script read(List<Token> tokens, Dialect dialect) {
        
        List<Script.Part> parts = new ArrayList<>();
        int start = 0;
        for (int end = 0; end < tokens.size(); end++) {
            Token boundary = tokens.get(end);
            if (!boundary.is(";") && boundary.kind() != Token.Kind.END) {
                continue;
            }
            if (end > start) {
                List<Token> own = new ArrayList<>(tokens.subList(start, end + 1));
                own.set(end - start, Token.of(Token.Kind.END, "", boundary.offset(), boundary.offset()));
                List<Statement> statements = new Statements(new Input(own, dialect)).whole();
                parts.add(
                        new Script.Part(own.get(0).offset(), tokens.get(end - 1).end(), statements));
                if (Statements.endInForbidden(statements)) {
                    break;
                }
            }
            start = end + 1;
        }
        return new Script(parts);
    }
}
