package dev.sqlguard.policy.grammar;

import dev.sqlguard.policy.lexer.Token;
import dev.sqlguard.policy.syntax.Alias;
import dev.sqlguard.policy.syntax.Identifier;
import dev.sqlguard.policy.syntax.Query;
import dev.sqlguard.policy.syntax.With;
import java.util.ArrayList;
import java.util.List;

/** Reads a WITH clause. */
final class CommonTables extends Reader {
    CommonTables(Input input) {
        super(input);
    }

    With read() {
        if (!tokens.accept("WITH")) {
            return With.NONE;
        }
        boolean recursive = isName(tokens.peek(1)) && tokens.accept("RECURSIVE");
        return new With(recursive, commaSeparated(this::definition));
    }

    private With.Definition definition() {
        Alias alias = new Alias(identifier(), columnNames());
        expect("AS");
        if (!tokens.accept("NOT", "MATERIALIZED")) {
            tokens.accept("MATERIALIZED");
        }
        open();
        With with = read();
        Writes writes = new Writes(input);
        Query query = writes.atWrite() ? Query.of(new Query.Writing(writes.read(with))) : new Queries(input).read(with);
        close();
        return new With.Definition(alias, query, postgres ? searchAndCycleColumns() : List.of());
    }

    private List<With.Added> searchAndCycleColumns() {
        List<With.Added> added = new ArrayList<>();
        if (tokens.accept("SEARCH")) {
            expectAny("DEPTH", "BREADTH");
            expect("FIRST");
            expect("BY");
            List<Identifier> from = commaSeparated(this::identifier);
            expect("SET");
            added.add(new With.Added(identifier(), from, false));
        }
        if (tokens.accept("CYCLE")) {
            List<Identifier> from = commaSeparated(this::identifier);
            expect("SET");
            added.add(new With.Added(identifier(), from, true));
            if (tokens.accept("TO")) {
                constant();
                expect("DEFAULT");
                constant();
            }
            expect("USING");
            added.add(new With.Added(identifier(), from, false));
        }
        return added;
    }

    private void constant() {
        Types types = new Types(input);
        if (types.atTypedLiteral()) {
            types.typedLiteral();
        } else if (!tokens.acceptAny("TRUE", "FALSE", "NULL")) {
            expect(tokens.at(Token.Kind.NUMBER) ? Token.Kind.NUMBER : Token.Kind.STRING, "a constant");
        }
    }
}
