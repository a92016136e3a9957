package dev.sqlguard.policy.grammar;

import dev.sqlguard.policy.lexer.Token;
import dev.sqlguard.policy.syntax.Alias;
import dev.sqlguard.policy.syntax.Expression;
import dev.sqlguard.policy.syntax.Identifier;
import dev.sqlguard.policy.syntax.Name;
import dev.sqlguard.policy.syntax.Operator;
import dev.sqlguard.policy.syntax.Query;
import dev.sqlguard.policy.syntax.Source;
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
        List<Identifier> added = postgres ? searchAndCycleColumns() : List.of();
        return new With.Definition(alias, added.isEmpty() ? query : addColumns(query, alias.name(), added));
    }

    private List<Identifier> searchAndCycleColumns() {
        List<Identifier> added = new ArrayList<>();
        if (tokens.accept("SEARCH")) {
            expectAny("DEPTH", "BREADTH");
            expect("FIRST");
            expect("BY");
            commaSeparated(this::identifier);
            expect("SET");
            added.add(identifier());
        }
        if (tokens.accept("CYCLE")) {
            commaSeparated(this::identifier);
            expect("SET");
            added.add(identifier());
            if (tokens.accept("TO")) {
                constant();
                expect("DEFAULT");
                constant();
            }
            expect("USING");
            added.add(identifier());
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

    /** The server fills SEARCH and CYCLE columns from the rows of each branch, so each is given the whole row. */
    private static Query addColumns(Query query, Identifier table, List<Identifier> columns) {
        Expression row = operation(Operator.ROW, new Expression.Star(Name.of(table), table.offset()));
        List<Query.Item> items =
                columns.stream().map(name -> new Query.Item(row, name, null)).toList();
        List<Query.Body> branches = new ArrayList<>();
        for (Query.Body branch : query.body() instanceof Query.Compound all ? all.operands() : List.of(query.body())) {
            Source rows = new Source.Derived(Query.of(branch), new Alias(table, List.of()), false);
            branches.add(selectAll(rows, table.offset(), items));
        }
        boolean distinct = query.body() instanceof Query.Compound compound && compound.distinct();
        return new Query(
                query.with(),
                new Query.Compound(branches, distinct),
                query.orderBy(),
                query.limits(),
                query.lock(),
                false);
    }
}
