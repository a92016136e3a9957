package dev.sqlguard.policy.tsql;

import dev.sqlguard.policy.descent.Nesting;
import dev.sqlguard.policy.descent.Tokens;
import dev.sqlguard.policy.lexer.Token;

/** The state of one parse, and the parts of the grammar, which reach each other through it. */
final class Grammar {
    final Tokens tokens;
    final Nesting nesting;
    final QueryParentheses queryParentheses;
    final Statements statements;
    final ForbiddenStatements forbidden;
    final Variables variables;
    final SetOptions setOptions;
    final Procedures procedures;
    final Definitions definitions;
    final Indexes indexes;
    final Writes writes;
    final Queries queries;
    final Sources sources;
    final TableFunctions tableFunctions;
    final Hints hints;
    final OptionLists optionLists;
    final Conditions conditions;
    final Values values;
    final Calls calls;
    final Windows windows;
    final Types types;

    Grammar(Token[] all, int stackLevels) {
        tokens = new Tokens(all);
        nesting = new Nesting(tokens, stackLevels);
        queryParentheses = new QueryParentheses(all);
        statements = new Statements(this);
        forbidden = new ForbiddenStatements(this);
        variables = new Variables(this);
        setOptions = new SetOptions(this);
        procedures = new Procedures(this);
        definitions = new Definitions(this);
        indexes = new Indexes(this);
        writes = new Writes(this);
        queries = new Queries(this);
        sources = new Sources(this);
        tableFunctions = new TableFunctions(this);
        hints = new Hints(this);
        optionLists = new OptionLists(this);
        conditions = new Conditions(this);
        values = new Values(this);
        calls = new Calls(this);
        windows = new Windows(this);
        types = new Types(this);
    }
}
