package dev.sqlguard.policy.tsql;

import dev.sqlguard.policy.descent.OwnStack;
import dev.sqlguard.policy.descent.Tokens;
import dev.sqlguard.policy.lexer.Token;
import dev.sqlguard.policy.lexer.TsqlLexer;
import dev.sqlguard.policy.syntax.Script;
import dev.sqlguard.policy.syntax.Statement;
import dev.sqlguard.policy.syntax.SyntaxException;
import java.util.ArrayList;
import java.util.List;

/** Turns T-SQL text into the syntax tree, in time linear in its length. Thread-safe. */
public final class TsqlParser {
    private TsqlParser() {}

    /**
     * Parses every batch. A {@link Statement.Forbidden} ends the parse: it is the script's last statement, wherever it
     * was nested, and its part runs to the end of the text.
     *
     * @throws SyntaxException if the text before any forbidden statement is not understood, or any of it cannot be lexed
     */
    public static Script parse(String sql) {
        List<Token> list = TsqlLexer.tokenize(sql);
        Token[] tokens = list.toArray(new Token[list.size()]);
        return OwnStack.ifNeeded(stackLevels -> script(new Grammar(tokens, stackLevels), sql.length()));
    }

    private static Script script(Grammar grammar, int end) {
        Tokens tokens = grammar.tokens;
        List<Script.Part> parts = new ArrayList<>();
        int start = 0;
        while (!tokens.at(Token.Kind.END)) {
            List<Statement> statements = new ArrayList<>();
            try {
                grammar.statements.batch(statements);
            } catch (Refusal refusal) {
                statements.add(refusal.statement());
                parts.add(new Script.Part(start, end, statements));
                break;
            }
            Token boundary = tokens.next();
            if (!statements.isEmpty()) {
                parts.add(new Script.Part(start, boundary.offset(), statements));
            }
            start = boundary.end();
        }
        return new Script(parts, List.of());
    }
}
