package dev.sqlguard.policy;

import static dev.sqlguard.policy.Decisions.outcome;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sqlguard.policy.catalog.ColumnName;
import dev.sqlguard.policy.catalog.ObjectKind;
import dev.sqlguard.policy.catalog.ObjectName;
import dev.sqlguard.policy.catalog.SchemaObject;
import dev.sqlguard.policy.catalog.SchemaObject.Origin;
import dev.sqlguard.policy.protection.AccessRule;
import dev.sqlguard.policy.protection.NamePattern;
import dev.sqlguard.policy.protection.Protection;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A sequence or identity shows the latest value of the columns that it fills. */
class CountersTest {
    private static final ColumnName SSN = new ColumnName(new ObjectName("s", "people"), "ssn");
    private static final ColumnName ID = new ColumnName(new ObjectName("s", "orders"), "id");

    private static SchemaObject counter(String schema, String name, String column, ColumnName... counted) {
        boolean sequence = schema.equals("s");
        return new SchemaObject(
                new ObjectName(schema, name),
                sequence ? ObjectKind.SEQUENCE : ObjectKind.VIEW,
                sequence ? Origin.USER : Origin.SYSTEM,
                true,
                List.of(new SchemaObject.Column(column, false, true)),
                null,
                List.of(),
                List.of(),
                List.of(counted));
    }

    private static String answer(Dialect dialect, Protection protection, String sql) {
        FakeCatalog catalog = Shop.catalog(dialect)
                .with(counter("s", "ssns", "last_value", SSN))
                .with(counter("s", "ids", "last_value", ID))
                .with(counter("pg_catalog", "pg_sequences", "last_value", SSN, ID))
                .with(counter("sys", "identity_columns", "last_value", SSN, ID))
                .with(counter("sys", "sequences", "current_value", SSN))
                .function("pg_catalog.currval", Origin.SYSTEM)
                .function("s.drawn", "SELECT currval('ss' || 'ns')")
                .function("s.peek", "SELECT last_value FROM ssns")
                .function("s.latest", "RETURN @@IDENTITY")
                .view("s.newest", "SELECT currval('s.ssns'::regclass) AS n", "n");
        Decision decision = Policy.defaults(dialect).withProtection(protection).decide(sql, () -> catalog);
        return decision.verdict() == Verdict.ALLOW ? Shop.masks(decision, 1) : outcome(decision);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '`', textBlock = """
            POSTGRES => SELECT last_value FROM ssns => ssn!
            POSTGRES => SELECT last_value FROM ids WHERE last_value > 5 => -
            POSTGRES => SELECT 1 FROM pg_sequences WHERE last_value > 5 => mask.steering
            POSTGRES => SELECT nextval('S."ssns"') => ssn!
            POSTGRES => SELECT currval('s.ids'::regclass) => -
            POSTGRES => SELECT currval('ids'::varchar(2)) => ssn!
            POSTGRES => SELECT pg_sequence_last_value(16400) => ssn!
            POSTGRES => SELECT lastval() => ssn!
            POSTGRES => SELECT n FROM newest => ssn!
            POSTGRES => SELECT ('ssns'::regclass).currval => mask.may_fail
            POSTGRES => SELECT x.currval FROM unnest(ARRAY['ssns'::regclass]) x => ssn!
            POSTGRES => SELECT drawn() => function.sidestep
            POSTGRES => SELECT peek() => function.sidestep
            POSTGRES => INSERT INTO orders (id) VALUES (nextval('ssns')) => mask.copy
            POSTGRES => INSERT INTO orders (id) VALUES (nextval('ids')) RETURNING id => -
            POSTGRES => CREATE TABLE n (a int DEFAULT nextval('ssns')) => mask.copy
            POSTGRES => CREATE TEMP TABLE n (LIKE people INCLUDING ALL) => mask.copy
            POSTGRES => CREATE TABLE c () INHERITS (people); CREATE TABLE n (LIKE c INCLUDING DEFAULTS) => mask.unknown
            POSTGRES => CREATE TABLE n (LIKE people INCLUDING ALL EXCLUDING DEFAULTS); SELECT 1 => -
            POSTGRES => CREATE TABLE n (LIKE orders INCLUDING ALL); SELECT 1 => -
            POSTGRES => ALTER SEQUENCE ssns RENAME TO n => mask.copy
            TSQL     => INSERT people (name) VALUES ('a') SELECT SCOPE_IDENTITY() => ssn!
            TSQL     => SELECT ssn INTO #t FROM people SELECT SCOPE_IDENTITY() => ssn!
            TSQL     => INSERT far.dbo.t (a) VALUES (1) SELECT SCOPE_IDENTITY() => masked!
            TSQL     => INSERT orders (note) VALUES ('a') SELECT id FROM orders WHERE id = SCOPE_IDENTITY() => -
            TSQL     => CREATE TABLE n (a int DEFAULT SCOPE_IDENTITY()) => mask.copy
            TSQL     => SELECT @@identity => ssn!
            TSQL     => SELECT s.latest() => function.sidestep
            TSQL     => SELECT IDENT_CURRENT('[s].[people]') => ssn!
            TSQL     => SELECT IDENT_CURRENT('orders') => -
            TSQL     => SELECT IDENT_CURRENT('far.s.orders') => masked!
            TSQL     => SELECT last_value FROM sys.identity_columns => masked!
            TSQL     => SELECT NEXT VALUE FOR ssns => ssn!
            TSQL     => SELECT NEXT VALUE FOR ids => -
            TSQL     => SELECT current_value FROM sys.sequences => ssn!
            """)
    void aCounterIsMaskedAsItsColumnsAre(Dialect dialect, String sql, String expected) {
        assertThat(answer(dialect, Protection.DEFAULT, sql)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '`', textBlock = """
            SELECT last_value FROM ssns => access.denied
            SELECT currval('ssns') => access.denied
            SELECT n FROM newest => access.denied
            SELECT currval('ids') => -
            ALTER TABLE people RENAME TO folk => access.denied
            ALTER TABLE orders RENAME TO sales => schema.rename
            """)
    void aDeniedColumnShowsNeitherByItsCounterNorUnderAnotherTablesName(String sql, String expected) {
        List<NamePattern> all = List.of(NamePattern.of("s.*"));
        AccessRule rule = new AccessRule(List.of("*"), all, all, List.of(NamePattern.of("s.people.ssn")));

        assertThat(answer(Dialect.POSTGRES, new Protection(List.of(rule), List.of(), false, List.of()), sql))
                .isEqualTo(expected);
    }

    @Test
    void theSequencesThatABatchNamesAreAskedForTogether() {
        FakeCatalog catalog = Shop.catalog(Dialect.POSTGRES)
                .with(counter("s", "ssns", "last_value", SSN))
                .with(counter("s", "ids", "last_value", ID));

        Decision decision =
                Policy.defaults(Dialect.POSTGRES).decide("SELECT nextval('ssns'), nextval('ids')", () -> catalog);

        assertThat(Shop.masks(decision, 2)).isEqualTo("ssn! -");
        assertThat(catalog.roundTrips).isEqualTo(1);
    }
}
