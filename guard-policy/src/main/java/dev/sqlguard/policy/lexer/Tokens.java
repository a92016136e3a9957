package dev.sqlguard.policy.lexer;

import dev.sqlguard.policy.Code;
import dev.sqlguard.policy.syntax.SyntaxException;
import java.util.List;
import java.util.Set;

/** A parser's place in a list of tokens, and its count of nesting. Not thread-safe. */
public final class Tokens {
    public static final int MAX_DEPTH = 200;
    private static final int MAX_QUOTED = 40;

    private final List<Token> tokens;
    private int index;
    private int depth;

    /** Starts at the first of {@code tokens}, whose last must be an END. */
    public Tokens(List<Token> tokens) {
        this.tokens = tokens;
    }

    public Token peek() {
        return tokens.get(index);
    }

    public Token peek(int ahead) {
        return tokens.get(Math.min(index + ahead, tokens.size() - 1));
    }

    public Token previous() {
        return tokens.get(Math.max(index - 1, 0));
    }

    public Token next() {
        Token token = peek();
        if (token.kind() != Token.Kind.END) {
            index++;
        }
        return token;
    }

    public int index() {
        return index;
    }

    public boolean at(Token.Kind kind) {
        return peek().kind() == kind;
    }

    public boolean at(String key) {
        return peek().is(key);
    }

    /** Whether these words or symbols come next, in this order. */
    public boolean at(String... keys) {
        for (int i = 0; i < keys.length; i++) {
            if (!peek(i).is(keys[i])) {
                return false;
            }
        }
        return true;
    }

    public boolean accept(String key) {
        boolean found = at(key);
        if (found) {
            index++;
        }
        return found;
    }

    /** Takes all of these words or symbols, or none. */
    public boolean accept(String... keys) {
        boolean found = at(keys);
        if (found) {
            index += keys.length;
        }
        return found;
    }

    public boolean accept(Token.Kind kind) {
        boolean found = at(kind);
        if (found) {
            next();
        }
        return found;
    }

    public boolean atAny(Set<String> keys) {
        return keys.contains(peek().key());
    }

    public boolean acceptAny(Set<String> keys) {
        boolean found = atAny(keys);
        if (found) {
            next();
        }
        return found;
    }

    public Token expect(String key) {
        if (!at(key)) {
            throw unexpected(key);
        }
        return next();
    }

    /** Goes one level deeper, and refuses past the limit. */
    public void descend() {
        if (++depth > MAX_DEPTH) {
            throw tooDeep(peek().offset());
        }
    }

    public void ascend() {
        depth--;
    }

    public static SyntaxException tooDeep(int offset) {
        return new SyntaxException(
                Code.SQL_TOO_LARGE,
                offset,
                "The SQL is nested more than " + MAX_DEPTH + " levels deep. Flatten it, or split it into steps.");
    }

    /** The refusal for finding the next token where {@code expected} should be. */
    public SyntaxException unexpected(String expected) {
        return new SyntaxException(
                Code.SQL_SYNTAX,
                peek().offset(),
                "Expected " + expected + " but found " + describe(peek()) + ". Correct the SQL and send it again.");
    }

    /** Names a token for a message. A literal is never quoted, since it may be a password. */
    public static String describe(Token token) {
        return switch (token.kind()) {
            case WORD, VARIABLE, SYMBOL ->
                token.text().length() > MAX_QUOTED ? "a long name" : "'" + token.text() + "'";
            case QUOTED_NAME -> "a quoted name";
            case STRING -> "a string";
            case NUMBER -> "a number";
            case BINARY -> "a binary value";
            case SEPARATOR -> "GO";
            case END -> "the end of the statement";
        };
    }
}
