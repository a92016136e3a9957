package dev.sqlguard.policy.grammar;

import dev.sqlguard.policy.Dialect;
import dev.sqlguard.policy.lexer.Token;
import dev.sqlguard.policy.lexer.Tokens;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** One statement's tokens, and the state that its readers share. Not thread-safe. */
final class Input {
    /** Levels that one operand or one condition may add to the tree without counting as nesting. */
    private static final int FREE_WRAPS = 2;

    final Tokens tokens;
    final boolean postgres;
    
    private final int[] groupLengths;
    private int depth;
    private int deepest;

    Input(List<Token> list, Dialect dialect) {
        this.tokens = new Tokens(list);
        this.postgres = dialect == Dialect.POSTGRES;
        
        this.groupLengths = new int[list.size()];
        Deque<Integer> open = new ArrayDeque<>();
        for (int i = 0; i < list.size(); i++) {
            if (list.get(i).is("(") || list.get(i).is("[")) {
                open.push(i);
                groupLengths[i] = list.size() - i;
                if (open.size() > Tokens.MAX_DEPTH) {
                    throw Tokens.tooDeep(list.get(i).offset());
                }
            } else if ((list.get(i).is(")") || list.get(i).is("]")) && !open.isEmpty()) {
                int start = open.pop();
                groupLengths[start] = i + 1 - start;
            }
        }
    }

    /** How far ahead the token lies that follows the parentheses or brackets which open {@code ahead} tokens ahead. */
    int afterGroup(int ahead) {
        return ahead + groupLengths[tokens.index() + ahead];
    }

    void descend() {
        deepest = Math.max(deepest, ++depth);
        if (depth > Tokens.MAX_DEPTH) {
            throw Tokens.tooDeep(tokens.peek().offset());
        }
    }

    void ascend() {
        depth--;
    }

    /** Starts on text that can deepen the tree without parentheses, as {@code a::x::y} does. */
    int startWrapping() {
        int outer = deepest;
        deepest = depth;
        return outer;
    }

    

    /** Counts the nodes wrapped around all that was read since {@link #startWrapping} returned {@code outer}. */
    void endWrapping(int outer, int wraps) {
        deepest = Math.max(outer, deepest + Math.max(0, wraps - FREE_WRAPS));
        if (deepest > Tokens.MAX_DEPTH) {
            throw Tokens.tooDeep(tokens.previous().offset());
        }
    }
}
