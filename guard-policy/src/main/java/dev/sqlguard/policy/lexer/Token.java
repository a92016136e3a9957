package dev.sqlguard.policy.lexer;

import dev.sqlguard.policy.syntax.Identifier;

/**
 * One token, spanning {@code [offset, end)}. Comments and spaces leave none.
 *
 * @param text the value of a string or quoted name, and otherwise what was typed
 * @param key what a parser matches on: a word with its ASCII letters in upper case, a symbol, and otherwise empty
 */
public record Token(Kind kind, String text, String key, int offset, int end) {
    /** SEPARATOR is T-SQL's GO line. Every token list closes with one END. */
    public enum Kind {
        WORD,
        QUOTED_NAME,
        STRING,
        NUMBER,
        BINARY,
        VARIABLE,
        SYMBOL,
        SEPARATOR,
        END
    }

    public static Token of(Kind kind, String text, int offset, int end) {
        String key = kind == Kind.WORD ? new String(asciiUpperCase(text)) : kind == Kind.SYMBOL ? text : "";
        return new Token(kind, text, key, offset, end);
    }

    public boolean is(String wordOrSymbol) {
        return key.equals(wordOrSymbol);
    }

    public Identifier identifier() {
        return new Identifier(text, kind != Kind.WORD && kind != Kind.VARIABLE, offset);
    }

    // Unicode's own mapping would turn the long s and the dotless i into keyword letters, which no engine does.
    static char[] asciiUpperCase(String text) {
        char[] characters = text.toCharArray();
        for (int i = 0; i < characters.length; i++) {
            char c = characters[i];
            if (c >= 'a' && c <= 'z') {
                characters[i] = (char) (c - 'a' + 'A');
            }
        }
        return characters;
    }
}
