package dev.sqlguard.policy.analysis;

import dev.sqlguard.policy.Code;
import dev.sqlguard.policy.Dialect;
import dev.sqlguard.policy.catalog.Lookup;
import dev.sqlguard.policy.lineage.Flow;
import dev.sqlguard.policy.lineage.Use;
import dev.sqlguard.policy.lineage.Value;
import dev.sqlguard.policy.syntax.Alias;
import dev.sqlguard.policy.syntax.Expression;
import dev.sqlguard.policy.syntax.Identifier;
import dev.sqlguard.policy.syntax.Name;
import dev.sqlguard.policy.syntax.Source;
import dev.sqlguard.policy.syntax.Statement;
import dev.sqlguard.policy.syntax.Write;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Resolves INSERT, UPDATE, DELETE and MERGE, and notes the rows that they change and the values that they store. */
final class Writes {
    private static final List<String> PSEUDO_TABLES = List.of("excluded", "old", "new");

    /** The capitals count where the collation tells them apart. */
    private static final List<String> TSQL_PSEUDO_TABLES = List.of("inserted", "deleted", "INSERTED", "DELETED");

    private final Lookup lookup;
    private final Facts facts;
    private final Tables tables;
    private final Queries queries;
    private final Expressions expressions;
    private final Sources sources;
    private final Selects selects;

    /** T-SQL's targets that are a common table expression or a subquery, and so no table of their name. */
    private final Set<Name> queryTargets = new HashSet<>();

    Writes(
            Lookup lookup,
            Facts facts,
            Tables tables,
            Queries queries,
            Expressions expressions,
            Sources sources,
            Selects selects) {
        this.lookup = lookup;
        this.facts = facts;
        this.tables = tables;
        this.queries = queries;
        this.expressions = expressions;
        this.sources = sources;
        this.selects = selects;
    }

    /** Returns the columns of its RETURNING or OUTPUT. */
    Shape write(Write write, Scope outer) {
        int touchesBefore = facts.touches.size();
        Scope around = queries.with(write.with(), outer);
        Scope scope = around.inner();
        List<Runnable> conditions = new ArrayList<>();
        // T-SQL's UPDATE and DELETE name their target by its alias when it stands in the FROM clause.
        boolean fromFirst = lookup.dialect() == Dialect.TSQL && write.verb() != Write.Verb.MERGE;
        Shape others = fromFirst ? sources.addAll(write.sources(), scope, conditions) : Shape.EMPTY;
        Optional<Tables.Resolved> inFrom = fromFirst ? amongSources(write, scope) : Optional.empty();
        Tables.Resolved target = inFrom.orElseGet(() -> named(write.target(), scope));
        Shape own = inFrom.isPresent() ? target.shape().visible() : expose(write.target(), target, scope);
        others = fromFirst ? others : sources.addAll(write.sources(), scope, conditions);
        conditions.forEach(Runnable::run);
        addPseudoTables(target, scope);
        if (write.verb() == Write.Verb.MERGE) {
            // A branch for rows with no match sees only one side.
            scope.makePorous();
        }
        if (isExpression(target, scope)) {
            // We do not work out which of its tables a write through a common table expression reaches.
            List.copyOf(facts.touches.subList(touchesBefore, facts.touches.size()))
                    .forEach(touch ->
                            facts.touches.add(new Reach.Touch(touch.name(), touch.table(), Reach.Need.WRITE_ALL)));
        }
        boolean restricted = write.condition() != null && expressions.restricts(write.condition(), scope);
        act(write, target, restricted || (inFrom.isPresent() && joinRestricts(write, scope)), scope);
        return outputs(write, star(write, own, others), returningScope(write, target, scope));
    }

    private void addPseudoTables(Tables.Resolved target, Scope scope) {
        for (String row : lookup.dialect() == Dialect.TSQL ? TSQL_PSEUDO_TABLES : PSEUDO_TABLES) {
            boolean spelt = lookup.key(row).equals(row);
            // A source of that name takes its place, unless a join's alias hides that source.
            if (spelt
                    && (lookup.dialect() == Dialect.TSQL
                            || scope.isPorous()
                            || scope.ranges(new Identifier(row, true, 0)).isEmpty())) {
                scope.addQualified(row, target.shape(), null);
            }
        }
    }

    private Scope returningScope(Write write, Tables.Resolved target, Scope scope) {
        if (lookup.dialect() == Dialect.TSQL) {
            return scope;
        }
        Scope own = scope.inner();
        if (lookup.dialect() == Dialect.SQLITE) {
            // SQLite's RETURNING sees the target alone, and under its own name whatever its alias.
            own.add(target.target().name().last(), target.shape(), target);
        }
        for (Write.Output output : write.outputs()) {
            output.rows().forEach(row -> own.addQualified(lookup.key(row), target.shape(), null));
        }
        return own;
    }

    /** What RETURNING * gives: in PostgreSQL, the other sources' columns too. */
    private Shape star(Write write, Shape own, Shape others) {
        if (lookup.dialect() != Dialect.POSTGRES) {
            return own;
        }
        boolean merge = write.verb() == Write.Verb.MERGE;
        return new Shape(
                Stream.concat((merge ? others : own).fields().stream(), (merge ? own : others).fields().stream())
                        .toList());
    }

    private void act(Write write, Tables.Resolved target, boolean restricted, Scope scope) {
        boolean inserts = write.verb() == Write.Verb.INSERT || write.verb() == Write.Verb.REPLACE;
        for (Expression clause : write.clauses()) {
            // An insert's conflict target names a key that the table has anyway, and can hold no subquery.
            int before = facts.subqueries;
            expressions.use(inserts ? Use.Kind.TALLY : Use.Kind.ORDER, clause, scope);
            if (inserts && facts.subqueries > before) {
                // So this is a subscript in its list of columns, which does not see the target.
                expressions.use(Use.Kind.ORDER, clause, Objects.requireNonNull(scope.outer()));
            }
        }
        for (Write.Action action : write.actions()) {
            expressions.filter(action.condition(), scope);
            Analysis.Verb verb = Analysis.Verb.DELETE;
            if (action instanceof Write.Insert insert) {
                verb = Analysis.Verb.INSERT;
                if (lookup.dialect() == Dialect.SQLITE) {
                    target.shape().fields().stream()
                            .filter(Field::hidden)
                            .forEach(rowId -> facts.graph.lastKey().add(rowId.value()));
                }
                insert(
                        insert,
                        target,
                        write.verb() == Write.Verb.MERGE ? scope : Objects.requireNonNull(scope.outer()));
            } else if (action instanceof Write.Update update) {
                verb = Analysis.Verb.UPDATE;
                update(update, target, scope);
            }
            boolean everyRow = write.verb() == Write.Verb.MERGE
                    ? verb != Analysis.Verb.INSERT && action.condition() == null
                    : !inserts && verb.name().equals(write.verb().name());
            change(write, verb, target, everyRow && !restricted);
        }
        if (write.verb() == Write.Verb.REPLACE) {
            change(write, Analysis.Verb.DELETE, target, false);
        }
    }

    private void change(Write write, Analysis.Verb verb, Tables.Resolved target, boolean unbounded) {
        facts.rowChanges.add(new Analysis.RowChange(write.offset(), verb, target.target(), unbounded, facts.runs));
        if (queryTargets.isEmpty() || !queryTargets.contains(target.target().name())) {
            tables.touch(target, verb == Analysis.Verb.DELETE ? Reach.Need.WRITE_ALL : Reach.Need.WRITE_COLUMNS);
        }
    }

    private Shape outputs(Write write, Shape star, Scope scope) {
        Shape returned = Shape.EMPTY;
        for (Write.Output output : write.outputs()) {
            Shape shape = selects.items(output.items(), star, scope);
            if (output.into() == null) {
                returned = shape;
            } else {
                Tables.Resolved into = named(output.into(), scope);
                store(shape, output.columns(), into);
                change(write, Analysis.Verb.INSERT, into, false);
            }
        }
        return returned;
    }

    private Optional<Tables.Resolved> amongSources(Write write, Scope scope) {
        if (!(write.target() instanceof Source.Table table)
                || table.name().parts().size() > 1
                || scope.ranges(table.name().last()).size() != 1) {
            return Optional.empty();
        }
        Scope.Range range = scope.ranges(table.name().last()).get(0);
        Tables.Resolved target = range.table() != null ? range.table() : queryTarget(table.name(), range.shape());
        sources.locks(table, true, target.target().temporary());
        write.sources().stream()
                .flatMap(source -> source instanceof Source.Join join
                        ? Stream.concat(
                                Stream.of(join.first()), join.links().stream().map(Source.Link::source))
                        : Stream.of(source))
                .forEach(source -> {
                    if (source instanceof Source.Table hinted
                            && hinted.name().equals(target.target().name())) {
                        sources.locks(hinted, true, target.target().temporary());
                    }
                });
        return Optional.of(target);
    }

    private Tables.Resolved queryTarget(Name name, Shape shape) {
        queryTargets.add(name);
        return new Tables.Resolved(new Target(name, Target.Kind.STORED), shape, null);
    }

    private boolean joinRestricts(Write write, Scope scope) {
        return write.sources().size() == 1
                && write.sources().get(0) instanceof Source.Join join
                && join.links().stream().allMatch(Source.Link::inner)
                && join.links().stream().anyMatch(link -> link.on() != null && expressions.restricts(link.on(), scope));
    }

    private boolean isExpression(Tables.Resolved target, Scope scope) {
        Name name = target.target().name();
        return lookup.dialect() == Dialect.TSQL
                && target.table() == null
                && (scope.expression(name).isPresent()
                        || !scope.ranges(name.last()).isEmpty());
    }

    private Shape expose(Source source, Tables.Resolved target, Scope scope) {
        Alias alias = source instanceof Source.Table table ? table.alias() : ((Source.Variable) source).alias();
        return sources.expose(target.target().name().last(), alias, target.shape(), target, scope);
    }

    private Tables.Resolved named(Source source, Scope scope) {
        if (source instanceof Source.Variable variable) {
            return tables.resolve(Name.of(variable.name()), false);
        }
        if (!(source instanceof Source.Table table)) {
            throw Analyzer.unknownNode(facts);
        }
        expressions.use(Use.Kind.FILTER, table.clauses(), scope);
        // Only T-SQL writes through a common table expression. The others skip it, and write the table of that name.
        Optional<Supplier<Shape>> expression =
                lookup.dialect() == Dialect.TSQL ? scope.expression(table.name()) : Optional.empty();
        if (expression.isPresent()) {
            sources.locks(table, true, false);
            return queryTarget(table.name(), expression.get().get());
        }
        return sources.stored(table, true);
    }

    private void insert(Write.Insert insert, Tables.Resolved target, Scope scope) {
        Shape rows = Shape.gap(facts.graph.plain());
        if (insert.rows() instanceof Statement.Read read) {
            rows = queries.query(read.query(), scope);
        } else if (insert.rows() instanceof Statement.Execute execute) {
            execute(execute, scope);
        } else if (insert.rows() instanceof Statement.Forbidden forbidden) {
            facts.statements.add(forbidden);
        } else if (insert.rows() != null) {
            throw Analyzer.unknownNode(facts);
        }
        store(rows, insert.columns(), target);
    }

    void execute(Statement.Execute execute, Scope scope) {
        facts.procedures.add(execute.procedure());
        expressions.use(Use.Kind.HAND_OVER, execute.arguments(), scope);
    }

    private void store(Shape rows, List<Identifier> listed, Tables.Resolved target) {
        facts.spend(target.shape().fields().size() + rows.fields().size());
        if (!listed.isEmpty()) {
            Columns columns = Columns.of(target.shape(), lookup, facts.graph);
            List<Value> values = rows.positions(listed.size(), facts.graph);
            for (int i = 0; i < listed.size(); i++) {
                assign(values.get(i), listed.get(i), columns, target);
            }
            defaults(target, listed);
            return;
        }
        Shape all = target.shape().visible();
        facts.written(all.fields(), facts.offset);
        // With fewer values than columns, the engine skips identity and generated ones, which we cannot point out.
        boolean aligned = all.unplaced().isEmpty()
                && rows.unplaced().isEmpty()
                && rows.fields().size() == all.fields().size();
        if (!aligned) {
            defaults(target, List.of());
        }
        Value any = facts.graph.any(rows.values());
        for (int i = 0; i < all.fields().size(); i++) {
            flow(
                    aligned ? rows.fields().get(i).value() : any,
                    all.fields().get(i).value(),
                    facts.offset,
                    target);
        }
    }

    /** The columns that an insert leaves out take a default, a generated value or the next of a series. */
    private void defaults(Tables.Resolved target, List<Identifier> listed) {
        if (tables.keepsLineage(target)) {
            Set<String> given = listed.stream().map(lookup::key).collect(Collectors.toSet());
            target.shape().fields().stream()
                    .filter(field -> !given.contains(lookup.key(field.name())))
                    .forEach(field -> field.value().add(facts.graph.invented()));
        }
    }

    private void update(Write.Update update, Tables.Resolved target, Scope scope) {
        facts.spend(target.shape().fields().size());
        Columns columns = Columns.of(target.shape(), lookup, facts.graph);
        for (Write.Assignment assignment : update.assignments()) {
            Value value = expressions.value(assignment.value(), scope);
            for (Expression receiver : assignment.targets()) {
                if (receiver instanceof Expression.Variable variable) {
                    expressions.assign(variable.name(), value);
                } else if (receiver instanceof Expression.Column column) {
                    // T-SQL may put the table before the column, and both it and PostgreSQL a field after it.
                    List<Identifier> parts = column.name().parts();
                    List<Identifier> known = parts.stream()
                            .filter(part -> !columns.named(part).isEmpty())
                            .toList();
                    (known.isEmpty() ? List.of(column.name().last()) : known)
                            .forEach(part -> assign(value, part, columns, target));
                } else {
                    throw Analyzer.unknownNode(facts);
                }
            }
        }
    }

    private void assign(Value value, Identifier name, Columns columns, Tables.Resolved target) {
        Shape receivers = new Shape(columns.named(name));
        facts.written(receivers.fields(), name.offset());
        if (receivers.fields().isEmpty()) {
            if (!columns.isOpen() && lookup.hasCatalog()) {
                facts.unknown(
                        Code.NAME_UNKNOWN_COLUMN,
                        Name.of(name),
                        () -> References.noSuchColumn(Name.of(name), columns.suggestible(), lookup.dialect()));
            }
            facts.spend(target.shape().fields().size());
            Value unnamed = facts.graph.named(name.text(), name.offset(), facts.graph.plain());
            facts.flows.add(new Flow(value, unnamed, name.offset(), false));
        }
        receivers.values().forEach(receiver -> flow(value, receiver, name.offset(), target));
    }

    private void flow(Value value, Value receiver, int offset, Tables.Resolved target) {
        boolean followed = tables.keepsLineage(target);
        if (followed) {
            // The column's type may round or pad it.
            receiver.add(facts.graph.of(Value.Kind.UNION, offset, facts.graph.of(Value.Kind.FOLDED, offset, value)));
        }
        facts.flows.add(new Flow(value, receiver, offset, followed));
    }
}
