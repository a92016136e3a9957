package dev.sqlguard.policy;

import dev.sqlguard.policy.grammar.Scripts;
import dev.sqlguard.policy.lexer.PostgresLexer;
import dev.sqlguard.policy.lexer.SqliteLexer;
import dev.sqlguard.policy.lexer.Token;
import dev.sqlguard.policy.lexer.TsqlLexer;
import dev.sqlguard.policy.syntax.Script;
import dev.sqlguard.policy.tsql.TsqlParser;
import java.util.List;

/** The one place that picks a dialect's lexer and parser. Both throw {@code SyntaxException}. */
public final class Parsers {
    private Parsers() {}

    static Script parse(Dialect dialect, String sql) {
        return switch (dialect) {
            case TSQL -> TsqlParser.parse(sql);
            case POSTGRES, SQLITE -> Scripts.read(tokenize(dialect, sql), dialect);
        };
    }

    public static List<Token> tokenize(Dialect dialect, String sql) {
        return switch (dialect) {
            case TSQL -> TsqlLexer.tokenize(sql);
            case POSTGRES -> PostgresLexer.tokenize(sql);
            case SQLITE -> SqliteLexer.tokenize(sql);
        };
    }
}
