package dev.sqlguard.policy.grammar;

import dev.sqlguard.policy.Dialect;
import dev.sqlguard.policy.descent.OwnStack;
import dev.sqlguard.policy.lexer.PostgresLexer;
import dev.sqlguard.policy.lexer.Token;
import dev.sqlguard.policy.syntax.Identifier;
import dev.sqlguard.policy.syntax.Script;
import dev.sqlguard.policy.syntax.Statement;
import dev.sqlguard.policy.syntax.SyntaxException;
import java.util.ArrayList;
import java.util.Arrays;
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
        Token[] all = tokens.toArray(new Token[tokens.size()]);
        return OwnStack.ifNeeded(stackLevels -> read(all, dialect, stackLevels));
    }

    private static Script read(Token[] tokens, Dialect dialect, int stackLevels) {

        List<Script.Part> parts = new ArrayList<>();
        int start = 0;
        for (int end = 0; end < tokens.length; end++) {
            Token boundary = tokens[end];
            if (!boundary.is(";") && boundary.kind() != Token.Kind.END) {
                continue;
            }
            if (end > start) {
                Token[] own = Arrays.copyOfRange(tokens, start, end + 1);
                own[end - start] = Token.of(Token.Kind.END, "", boundary.offset(), boundary.offset());
                List<Statement> statements = statements(own, dialect, stackLevels);
                parts.add(new Script.Part(own[0].offset(), tokens[end - 1].end(), statements));
                if (Statements.endInForbidden(statements)) {
                    break;
                }
            }
            start = end + 1;
        }
        return new Script(parts, dialect == Dialect.POSTGRES ? operators(Arrays.asList(tokens)) : List.of());
    }

    private static List<Statement> statements(Token[] own, Dialect dialect, int stackLevels) {
        try {
            return new Statements(new Input(own, dialect, stackLevels)).whole();
        } catch (SyntaxException error) {
            throw Habits.explain(error, own, dialect);
        }
    }

    private static List<Identifier> operators(List<Token> tokens) {
        List<Identifier> operators = new ArrayList<>();
        for (int i = 0; i < tokens.size(); i++) {
            if (PostgresLexer.isUncommonOperator(tokens, i)) {
                operators.add(
                        new Identifier(tokens.get(i).text(), true, tokens.get(i).offset()));
            }
        }
        return operators;
    }
}
