package dev.sqlguard.policy.tsql;

import dev.sqlguard.policy.lexer.Token;
import dev.sqlguard.policy.syntax.Name;

/** Data types. */
final class Types extends Reader {
    Types(Grammar grammar) {
        super(grammar);
    }

    /** Reads a whole type, and returns its name without length, precision or schema collection. */
    Name type() {
        Name name;
        if (tokens.at("DOUBLE")) {
            name = Name.of(tokens.next().identifier());
            expect("PRECISION");
        } else {
            tokens.accept("NATIONAL");
            name = name();
            tokens.accept("VARYING");
        }
        if (atList()) {
            parenthesised(this::parameter);
        }
        return name;
    }

    private Token parameter() {
        if (!tokens.accept(Token.Kind.NUMBER)) {
            if (isName(tokens.peek(1))) {
                expectAny("CONTENT", "DOCUMENT");
            }
            name();
        }
        return tokens.previous();
    }
}
