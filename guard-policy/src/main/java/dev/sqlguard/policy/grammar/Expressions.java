package dev.sqlguard.policy.grammar;

import dev.sqlguard.policy.syntax.Expression;
import dev.sqlguard.policy.syntax.Operator;
import java.util.ArrayList;
import java.util.List;

/** Reads a condition or value: OR, AND and NOT, around comparisons. */
final class Expressions extends Reader {
    Expressions(Input input) {
        super(input);
    }

    Expression read() {
        Expression first = conjunction();
        if (!tokens.at("OR")) {
            return first;
        }
        List<Expression> operands = new ArrayList<>();
        addFlattened(Operator.OR, first, operands);
        while (tokens.accept("OR")) {
            addFlattened(Operator.OR, conjunction(), operands);
        }
        return new Expression.Operation(Operator.OR, operands);
    }

    /** Reads as far as the next AND or OR, one level deeper. */
    Expression condition() {
        nesting.descend();
        Expression condition = negation();
        nesting.ascend();
        return condition;
    }

    /** Reads as far as the next comparison. */
    Expression arithmetic() {
        int outer = nesting.startChain();
        Expression first = new Terms(input).read();
        Chain chain = new Chain(input);
        Expression whole = chain.after(first);
        endChain(outer, chain.depth());
        return whole;
    }

    private Expression conjunction() {
        Expression first = negation();
        if (!tokens.at("AND")) {
            return first;
        }
        List<Expression> operands = new ArrayList<>();
        addFlattened(Operator.AND, first, operands);
        while (tokens.accept("AND")) {
            addFlattened(Operator.AND, negation(), operands);
        }
        return new Expression.Operation(Operator.AND, operands);
    }

    private Expression negation() {
        int outer = nesting.startChain();
        int negations = 0;
        while (tokens.accept("NOT")) {
            negations++;
        }
        Comparisons comparisons = new Comparisons(input);
        Expression condition = comparisons.after(arithmetic());
        endChain(outer, negations + comparisons.depth());
        for (int i = 0; i < negations; i++) {
            condition = operation(Operator.NOT, condition);
        }
        return condition;
    }

    private static void addFlattened(Operator operator, Expression operand, List<Expression> operands) {
        if (operand instanceof Expression.Operation same && same.operator() == operator) {
            operands.addAll(same.operands());
        } else {
            operands.add(operand);
        }
    }
}
