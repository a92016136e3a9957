package dev.sqlguard.policy.tsql;

import dev.sqlguard.policy.Code;
import dev.sqlguard.policy.lexer.Token;
import dev.sqlguard.policy.syntax.Expression;
import dev.sqlguard.policy.syntax.Identifier;
import dev.sqlguard.policy.syntax.Name;
import dev.sqlguard.policy.syntax.Operator;
import dev.sqlguard.policy.syntax.Statement;
import dev.sqlguard.policy.syntax.Statement.Change;
import java.util.List;

/** DECLARE, and SET of a variable. */
final class Variables extends Reader {
    Variables(Grammar grammar) {
        super(grammar);
    }

    void declare(List<Statement> statements) {
        Token start = expect("DECLARE");
        if (atName() && atCursorDeclaration()) {
            throw cursor(start);
        }
        do {
            Identifier variable = variable();
            tokens.accept("AS");
            if (tokens.at("CURSOR")) {
                throw cursor(start);
            }
            if (tokens.accept("TABLE")) {
                TableElements elements = new TableElements(grammar);
                elements.inParentheses();
                statements.add(elements.define(start, Change.CREATE_TABLE, Name.of(variable), null));
            } else {
                grammar.types.type();
                statements.add(new Statement.Assign(start.offset(), variable, tokens.accept("=") ? value() : null));
            }
        } while (tokens.accept(","));
    }

    private boolean atCursorDeclaration() {
        Token second = tokens.peek(1);
        return second.is("CURSOR") || second.is("INSENSITIVE") || second.is("SCROLL");
    }

    Statement set() {
        Token start = expect("SET");
        Identifier name = variable();
        if (tokens.at("=", "CURSOR")) {
            throw cursor(start);
        }
        Expression variable = new Expression.Variable(name);
        if (!tokens.acceptAny(".", "::")) {
            return new Statement.Assign(start.offset(), name, grammar.values.assigned(variable));
        }
        Expression member = grammar.calls.member(variable, identifier());
        Expression value = Values.isAssignment(tokens.peek())
                ? operation(Operator.OTHER, member, grammar.values.assigned(member))
                : member;
        return new Statement.Assign(start.offset(), name, value);
    }

    private static Refusal cursor(Token start) {
        return new Refusal(start, Code.STATEMENT_FORBIDDEN, start.key() + " CURSOR");
    }
}
