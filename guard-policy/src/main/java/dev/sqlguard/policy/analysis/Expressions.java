package dev.sqlguard.policy.analysis;

import dev.sqlguard.policy.Dialect;
import dev.sqlguard.policy.catalog.BroadName;
import dev.sqlguard.policy.catalog.Lookup;
import dev.sqlguard.policy.catalog.SchemaObject;
import dev.sqlguard.policy.lineage.Graph;
import dev.sqlguard.policy.lineage.Use;
import dev.sqlguard.policy.lineage.Value;
import dev.sqlguard.policy.syntax.Expression;
import dev.sqlguard.policy.syntax.Identifier;
import dev.sqlguard.policy.syntax.Name;
import dev.sqlguard.policy.syntax.Operator;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns expressions into values, and notes how they are used and which functions they call. */
final class Expressions {
    private final Lookup lookup;
    private final Facts facts;
    private final Graph graph;
    private final Queries queries;
    private final References references;
    private final Counters counters;
    private final Map<String, Value> variables = new HashMap<>();

    Expressions(Lookup lookup, Facts facts, Queries queries, References references, Counters counters) {
        this.lookup = lookup;
        this.facts = facts;
        this.graph = facts.graph;
        this.queries = queries;
        this.references = references;
        this.counters = counters;
    }

    /** Notes a use of each expression. The keys within GROUP operations are grouped by, whatever the use. */
    void use(Use.Kind kind, List<Expression> expressions, Scope scope) {
        for (int i = 0; i < expressions.size(); i++) {
            use(kind, expressions.get(i), scope);
        }
    }

    void use(Use.Kind kind, Expression expression, Scope scope) {
        if (expression instanceof Expression.Operation group && group.operator() == Operator.GROUP) {
            use(Use.Kind.GROUP, group.operands(), scope);
        } else {
            facts.use(kind, value(expression, scope), offsetOf(expression));
        }
    }

    void filter(@Nullable Expression condition, Scope scope) {
        if (condition != null) {
            use(Use.Kind.FILTER, condition, scope);
        }
    }

    List<Value> values(List<Expression> expressions, Scope scope) {
        List<Value> values = new ArrayList<>(expressions.size());
        for (int i = 0; i < expressions.size(); i++) {
            values.add(value(expressions.get(i), scope));
        }
        return values;
    }

    Value value(Expression node, Scope scope) {
        if (node instanceof Expression.Literal literal) {
            // SQLite reads TRUE as a column when there is one of that name.
            boolean word = lookup.dialect() == Dialect.SQLITE && literal.kind() == Expression.Literal.Kind.BOOLEAN;
            List<Value> columns = word
                    ? references.columnsAmong(List.of(new Identifier(literal.text(), false, literal.offset())), scope)
                    : List.of();
            return columns.isEmpty() ? graph.literal(literal) : graph.any(columns);
        } else if (node instanceof Expression.Column column) {
            return references.column(column.name(), scope);
        } else if (node instanceof Expression.Variable variable) {
            // A trigger's insert sets @@IDENTITY too, so it can be any table's.
            return Counters.isLastIdentity(variable.name())
                    ? graph.of(Value.Kind.DERIVED, variable.name().offset(), counters.any(), graph.lastKey())
                    : variable(variable.name());
        } else if (node instanceof Expression.NextValue next) {
            facts.sequences.add(next.sequence());
            return counters.ofSequence(next.sequence());
        }
        facts.descend(1);
        Value value = compound(node, scope);
        facts.ascend(1);
        return value;
    }

    private Value compound(Expression node, Scope scope) {
        if (node instanceof Expression.Operation operation) {
            return operation(operation, scope);
        } else if (node instanceof Expression.Cast cast) {
            return cast(cast, scope);
        } else if (node instanceof Expression.Call call) {
            return call(call, scope);
        } else if (node instanceof Expression.Member member) {
            List<Value> inputs = values(member.arguments(), scope);
            references.mayCall(member.name(), inputs);
            inputs.add(graph.field(value(member.receiver(), scope), lookup.spelling(member.name())));
            return graph.named(
                    member.name().text(),
                    member.name().offset(),
                    graph.of(Value.Kind.FALLIBLE, member.name().offset(), inputs));
        } else if (node instanceof Expression.Star star) {
            if (star.qualifier() != null) {
                return references.row(star.qualifier(), scope);
            }
            facts.read(scope.columns().all().fields(), star.offset());
            return graph.of(Value.Kind.ROW, star.offset(), scope.columns().all().values());
        } else if (node instanceof Expression.Subquery subquery) {
            facts.subqueries++;
            List<Value> columns = queries.query(subquery.query(), scope).values();
            Value rows = columns.size() == 1 ? columns.get(0) : graph.of(Value.Kind.DERIVED, 0, columns);
            return graph.of(Value.Kind.SAME, 0, rows, graph.of(Value.Kind.HAZARD, 0));
        }
        throw Analyzer.unknownNode(facts);
    }

    private Value cast(Expression.Cast cast, Scope scope) {
        List<Value> inputs = values(cast.operands(), scope);
        Value.Kind kind = Computations.ofCast(cast, lookup.dialect());
        if (lookup.dialect() == Dialect.POSTGRES && kind != Value.Kind.FALLIBLE) {
            String type = lookup.key(cast.type().last());
            if (cast.type().last().quoted() || facts.rowTypes.contains(type)) {
                // "char" is one byte, which fails for most numbers. A table is a type too, and parses what it is given.
                kind = Value.Kind.FALLIBLE;
            } else if (!Computations.isBuiltInText(type, lookup.searchPath())) {
                graph.of(Value.Kind.GUARDED, offsetOf(cast), inputs);
            }
        }
        return graph.partOfFirst(graph.of(kind, offsetOf(cast), inputs));
    }

    /** One value for all that a variable is ever given. */
    Value variable(Identifier name) {
        // Variables follow the server's collation, which may ignore case, width and accents.
        return variables.computeIfAbsent(BroadName.of(name), unused -> graph.of(Value.Kind.SAME, 0));
    }

    void assign(Identifier name, Value value) {
        variable(name).add(graph.of(Value.Kind.VARIABLE, name.offset(), value));
    }

    private Value operation(Expression.Operation operation, Scope scope) {
        List<Value> inputs = values(operation.operands(), scope);
        int offset = offsetOf(operation);
        Operator operator = operation.operator();
        if (operator == Operator.EXISTS) {
            return graph.of(Value.Kind.FALLIBLE, offset);
        }
        boolean choice = operator == Operator.CASE || operator == Operator.SIMPLE_CASE;
        for (int i = 0; choice && i < inputs.size(); i++) {
            if (Computations.isTested(operation, i)) {
                inputs.set(i, graph.of(Value.Kind.TEST, offset, inputs.get(i)));
            }
        }
        Value value = graph.of(Computations.ofOperation(operation, lookup.dialect()), offset, inputs);
        return operator == Operator.JSON ? keyed(graph.partOfFirst(value), operation.operands(), offset) : value;
    }

    private Value keyed(Value document, List<Expression> operands, int offset) {
        Value value = document;
        for (String key : Computations.jsonKeys(operands)) {
            value = graph.named(key, offset, value);
        }
        return value;
    }

    private Value call(Expression.Call call, Scope scope) {
        Name function = call.function();
        facts.functions.add(new Analysis.FunctionUse(function, true));
        String name = isBuiltIn(function) ? function.last().lowerCase() : "";
        boolean counts = name.equals("count") || name.equals("count_big");
        // Counting rows reads no column.
        List<Expression> arguments = counts ? withoutStars(call.arguments()) : call.arguments();
        List<Value> inputs = values(arguments, scope);
        if (lookup.dialect() == Dialect.TSQL && function.parts().size() > 1) {
            // c.Method() looks just like a function in the schema c.
            inputs.addAll(references.columnsAmong(
                    function.parts().subList(0, function.parts().size() - 1), scope));
        }
        if (!call.clauses().isEmpty()) {
            inputs.addAll(clauses(call, Computations.picksFromOrder(name), scope));
        }
        if (call.distinct()) {
            inputs.forEach(input -> facts.use(counts ? Use.Kind.TALLY : Use.Kind.GROUP, input, function.offset()));
        }
        if (inputs.size() == 1 && (name.equals("min") || name.equals("max"))) {
            scope.addExtreme(inputs.get(0));
        }
        return result(function, name, arguments, inputs);
    }

    private static List<Expression> withoutStars(List<Expression> arguments) {
        List<Expression> rest = new ArrayList<>(arguments);
        rest.removeIf(Expression.Star.class::isInstance);
        return rest;
    }

    /** {@code name} is that of a built-in function in lower case, and otherwise empty. */
    private Value result(Name function, String name, List<Expression> arguments, List<Value> inputs) {
        if (SystemColumns.repeatsError(function, lookup.dialect())) {
            return graph.errorText();
        }
        if (lookup.dialect() == Dialect.SQLITE && name.equals("last_insert_rowid")) {
            // A stored definition runs again after inserts that this batch knows nothing of.
            return facts.storing
                    ? graph.unknown("last_insert_rowid() in a stored definition")
                    : graph.of(Value.Kind.DERIVED, function.offset(), graph.lastKey());
        }
        if (SystemColumns.echoesData(function)) {
            inputs.forEach(input -> facts.use(Use.Kind.HAND_OVER, input, function.offset()));
            return graph.echo(Objection.shown(function));
        }
        Value value = graph.of(Computations.ofCall(name, arguments, lookup.dialect()), function.offset(), inputs);
        // A function of the user's own under such a name leaves the built-in one in reach.
        if (Counters.isFunction(function.last(), lookup.dialect())) {
            return graph.of(Value.Kind.DERIVED, function.offset(), value, counters.ofCall(function.last(), arguments));
        }
        if (!Computations.extractsJson(name)) {
            return value;
        }
        // A path query can compute, and return its own variables.
        return keyed(name.contains("path_query") ? value : graph.partOfFirst(value), arguments, function.offset());
    }

    /** Notes the uses in a call's clauses. With {@code picked}, returns the values that its result is taken from. */
    private List<Value> clauses(Expression.Call call, boolean picked, Scope scope) {
        int before = facts.uses.size();
        use(Use.Kind.ORDER, call.clauses(), scope);
        return picked
                ? facts.uses.subList(before, facts.uses.size()).stream()
                        .filter(use -> use.kind() == Use.Kind.ORDER)
                        .map(Use::value)
                        .toList()
                : List.of();
    }

    private boolean isBuiltIn(Name function) {
        if (lookup.dialect() != Dialect.POSTGRES) {
            return function.parts().size() == 1;
        }
        List<SchemaObject> candidates = lookup.candidates(function, Lookup.Space.ROUTINES);
        for (SchemaObject candidate : candidates) {
            if (candidate.origin() == SchemaObject.Origin.USER) {
                return false;
            }
        }
        return function.parts().size() == 1 || !candidates.isEmpty();
    }

    /** Where an expression starts, or the statement if it has no token of its own. */
    int offsetOf(Expression expression) {
        Expression first = expression;
        while (true) {
            if (first instanceof Expression.Operation operation
                    && !operation.operands().isEmpty()) {
                first = operation.operands().get(0);
            } else if (first instanceof Expression.Cast cast) {
                first = cast.operands().get(0);
            } else if (first instanceof Expression.Column column) {
                return column.name().offset();
            } else if (first instanceof Expression.Call call) {
                return call.function().offset();
            } else if (first instanceof Expression.Star star) {
                return star.offset();
            } else if (first instanceof Expression.Variable variable) {
                return variable.name().offset();
            } else {
                return first instanceof Expression.Literal literal ? literal.offset() : facts.offset;
            }
        }
    }

    /**
     * Notes a filter, and tells whether it depends on a column of this very scope: every branch of an OR must, and one
     * branch of an AND.
     */
    boolean restricts(Expression condition, Scope scope) {
        return restricts(condition, scope, false);
    }

    private boolean restricts(Expression condition, Scope scope, boolean negated) {
        if (condition instanceof Expression.Operation operation) {
            Operator operator = operation.operator();
            if (operator == Operator.NOT && operation.operands().size() == 1) {
                return restricts(operation.operands().get(0), scope, !negated);
            }
            if (operator == Operator.AND || operator == Operator.OR) {
                int restricting = 0;
                for (Expression operand : operation.operands()) {
                    restricting += restricts(operand, scope, negated) ? 1 : 0;
                }
                return (operator == Operator.AND) != negated
                        ? restricting > 0
                        : restricting == operation.operands().size();
            }
        }
        int before = scope.references();
        filter(condition, scope);
        return scope.references() > before && !comparesColumnWithItself(condition);
    }

    private static boolean comparesColumnWithItself(Expression condition) {
        return condition instanceof Expression.Operation operation
                && Set.of(Operator.EQUALS, Operator.COMPARE, Operator.MATCH).contains(operation.operator())
                && operation.operands().size() == 2
                && operation.operands().get(0) instanceof Expression.Column left
                && operation.operands().get(1) instanceof Expression.Column right
                && left.name().written().equalsIgnoreCase(right.name().written());
    }
}
