package dev.sqlguard.policy.grammar;

import dev.sqlguard.policy.Dialect;
import dev.sqlguard.policy.descent.Nesting;
import dev.sqlguard.policy.descent.Tokens;
import dev.sqlguard.policy.lexer.Token;
import java.util.ArrayDeque;
import java.util.Deque;

/** One statement's tokens, and the state that its readers share. Not thread-safe. */
final class Input {
    final Tokens tokens;
    final Nesting nesting;
    final boolean postgres;

    private final int[] groupLengths;

    Input(Token[] statement, Dialect dialect, int stackLevels) {
        this.tokens = new Tokens(statement);
        this.nesting = new Nesting(tokens, stackLevels);
        this.postgres = dialect == Dialect.POSTGRES;
        this.groupLengths = new int[statement.length];
        Deque<Integer> open = new ArrayDeque<>();
        for (int i = 0; i < statement.length; i++) {
            Token token = statement[i];
            if (token.kind() != Token.Kind.SYMBOL) {
                continue;
            }
            if (token.is("(") || token.is("[")) {
                open.push(i);
                groupLengths[i] = statement.length - i;
                if (open.size() > Nesting.MAX_DEPTH) {
                    throw Nesting.tooDeep(token.offset());
                }
            } else if ((token.is(")") || token.is("]")) && !open.isEmpty()) {
                int start = open.pop();
                groupLengths[start] = i + 1 - start;
            }
        }
    }

    /** How far ahead the token lies that follows the parentheses or brackets which open {@code ahead} tokens ahead. */
    int afterGroup(int ahead) {
        return ahead + groupLengths[tokens.index() + ahead];
    }
}
