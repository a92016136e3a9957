package dev.sqlguard.policy;

import dev.sqlguard.policy.catalog.Memo;
import dev.sqlguard.policy.grammar.Scripts;
import dev.sqlguard.policy.lexer.PostgresLexer;
import dev.sqlguard.policy.lexer.SqliteLexer;
import dev.sqlguard.policy.lexer.Token;
import dev.sqlguard.policy.lexer.TsqlLexer;
import dev.sqlguard.policy.syntax.Script;
import dev.sqlguard.policy.tsql.TsqlParser;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The one place that picks a dialect's lexer and parser. Both throw {@code SyntaxException}. */
public final class Parsers {
    private static final Map<Dialect, Memo<Script>> DEFINITIONS = new ConcurrentHashMap<>();

    private static final int REMEMBERED_CHARACTERS = 1 << 19;

    private Parsers() {}

    /** Parses a view's definition, which many calls come to. */
    static Script parseDefinition(Dialect dialect, String sql) {
        return DEFINITIONS
                .computeIfAbsent(dialect, unused -> new Memo<>(REMEMBERED_CHARACTERS, text -> parse(dialect, text)))
                .get(sql);
    }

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
