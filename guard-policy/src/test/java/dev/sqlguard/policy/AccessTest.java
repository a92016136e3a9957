package dev.sqlguard.policy;

import static dev.sqlguard.policy.Decisions.outcome;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sqlguard.policy.protection.AccessRule;
import dev.sqlguard.policy.protection.NamePattern;
import dev.sqlguard.policy.protection.Principal;
import dev.sqlguard.policy.protection.Protection;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AccessTest {
    private static final Principal ANN = new Principal("ann", Set.of("support"));
    private static final AccessRule SUPPORT =
            rule("group:Support", "s.*", "s.orders s.people.name", "hr.* s.people.ssn s.events_a");

    private static AccessRule rule(String who, String read, String write, String deny) {
        return new AccessRule(List.of(who), patterns(read), patterns(write), patterns(deny));
    }

    private static List<NamePattern> patterns(String names) {
        return Stream.of(names.split(" "))
                .filter(name -> !name.isEmpty())
                .map(NamePattern::of)
                .toList();
    }

    private static Decision decide(Dialect dialect, String sql, AccessRule... rules) {
        return Shop.judge(dialect, new Protection(List.of(rules), List.of(), false, List.of()), ANN, sql)
                .decision();
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", textBlock = """
            POSTGRES => SELECT id, name FROM people                                       => allow
            POSTGRES => SELECT count(*) FROM people                                       => allow
            POSTGRES => SELECT * FROM people                                              => access.denied
            POSTGRES => SELECT p FROM people p                                            => access.denied
            POSTGRES => SELECT id FROM people WHERE ssn IS NULL                           => access.denied
            POSTGRES => SELECT d FROM people p(a, b, c, d)                                => access.denied
            POSTGRES => SELECT 1 FROM orders WHERE EXISTS (SELECT 1 FROM hr.pay)          => access.denied
            POSTGRES => WITH pay AS (SELECT 1) SELECT * FROM pay                          => allow
            POSTGRES => SELECT id FROM earners                                            => access.denied
            POSTGRES => SELECT contact FROM contacts                                      => allow
            POSTGRES => SELECT id FROM sealed                                             => access.denied
            POSTGRES => SELECT id FROM events                                             => access.denied
            POSTGRES => SELECT id FROM ONLY events                                        => allow
            POSTGRES => SELECT attname FROM pg_stats                                      => access.denied
            POSTGRES => SELECT contact_of(1)                                              => function.sidestep
            POSTGRES => SELECT tax(1)                                                     => allow
            POSTGRES => DELETE FROM orders WHERE id = 1                                   => allow
            POSTGRES => UPDATE people SET name = 'a' WHERE id = 1                         => allow
            POSTGRES => UPDATE people SET email = 'a' WHERE id = 1                        => access.denied
            POSTGRES => DELETE FROM people WHERE id = 1                                   => access.denied
            POSTGRES => CREATE TABLE fresh (a int)                                        => access.denied
            POSTGRES => CREATE TEMP TABLE t AS SELECT id FROM people; SELECT * FROM t     => allow
            TSQL     => SELECT id FROM wages                                              => access.denied
            TSQL     => SELECT id FROM other.s.people                                     => access.denied
            TSQL     => MERGE orders o USING hr.pay p ON p.id = o.id WHEN MATCHED THEN DELETE; => access.denied
            TSQL     => WITH c AS (SELECT id FROM archive) DELETE c WHERE id = 1          => access.denied
            TSQL     => WITH c AS (SELECT id FROM orders) DELETE c WHERE id = 1           => allow
            TSQL     => DELETE a FROM archive a WHERE id = 1                              => access.denied
            TSQL     => DELETE orders OUTPUT deleted.id INTO archive (id) WHERE id = 1    => access.denied
            TSQL     => INSERT other.s.t VALUES (1)                                       => access.denied
            """)
    void rulesHoldForAllThatAStatementTouches(Dialect dialect, String sql, String expected) {
        assertThat(outcome(decide(dialect, sql, SUPPORT))).isEqualTo(expected);
    }

    @Test
    void sampledValuesStayHiddenWithMaskingOff() {
        AccessRule rule = rule("*", "pg_catalog.*", "", "s.people.ssn");

        assertThat(Shop.masks(decide(Dialect.POSTGRES, "SELECT attname, most_common_vals FROM pg_stats", rule), 2))
                .isEqualTo("- masked!");
    }

    @Test
    void theErrorOfAWriteCannotBeCaughtAndRead() {
        String caught = " END TRY BEGIN CATCH SELECT ERROR_MESSAGE() END CATCH";

        assertThat(outcome(
                        decide(Dialect.TSQL, "BEGIN TRY UPDATE people SET name = 'a' WHERE id = 1" + caught, SUPPORT)))
                .isEqualTo("access.denied");
        assertThat(outcome(decide(Dialect.TSQL, "BEGIN TRY SELECT name FROM people" + caught, SUPPORT)))
                .isEqualTo("allow");
    }

    @Test
    void aDeniedTableLooksLikeAnAbsentOne() {
        String denied = decide(Dialect.POSTGRES, "SELECT nope FROM hr.pay", SUPPORT)
                .findings()
                .toString();
        assertThat(decide(Dialect.POSTGRES, "SELECT nope FROM hr.paz", SUPPORT)
                        .findings()
                        .toString())
                .isEqualTo(denied.replace("hr.pay", "hr.paz"));
    }

    @Test
    void aViewIsJudgedByItsOwnNameAndByDenialsBeneathIt() {
        assertThat(outcome(decide(Dialect.POSTGRES, "SELECT contact FROM contacts", rule("*", "s.contacts", "", ""))))
                .isEqualTo("allow");
        assertThat(outcome(decide(Dialect.POSTGRES, "EXPLAIN TABLE contacts", rule("*", "s.contacts", "", ""))))
                .isEqualTo("access.denied");
        assertThat(outcome(decide(Dialect.POSTGRES, "EXPLAIN TABLE contacts", rule("*", "s.*", "", ""))))
                .isEqualTo("allow");
        AccessRule noEmail = rule("*", "s.contacts", "", "s.people.email");
        assertThat(outcome(decide(Dialect.POSTGRES, "SELECT contact FROM contacts", noEmail)))
                .isEqualTo("access.denied");
        assertThat(outcome(decide(Dialect.POSTGRES, "SELECT shout FROM contacts", noEmail)))
                .isEqualTo("allow");
    }

    @Test
    void nothingIsAllowedThatNoRuleOfTheCallersNames() {
        assertThat(outcome(decide(Dialect.POSTGRES, "SELECT id FROM orders", rule("bob", "*", "", ""))))
                .isEqualTo("access.denied");
        assertThat(outcome(decide(Dialect.POSTGRES, "SELECT id FROM orders", rule("ann", "", "*", ""))))
                .isEqualTo("access.denied");
        assertThat(outcome(decide(Dialect.POSTGRES, "SELECT attname FROM pg_stats", rule("ann", "*.*", "", ""))))
                .isEqualTo("access.denied");
        assertThat(outcome(
                        decide(Dialect.POSTGRES, "SELECT attname FROM pg_stats", rule("ann", "pg_catalog.*", "", ""))))
                .isEqualTo("allow");
    }

    @Property(seed = "5", tries = 200)
    void addingADenialNeverGrantsAccess(
            @ForAll("queries") String sql, @ForAll("names") String read, @ForAll("names") String denied) {
        Verdict before = decide(Dialect.POSTGRES, sql, rule("*", read, "", "")).verdict();
        assertThat(decide(Dialect.POSTGRES, sql, rule("*", read, "", ""), rule("ann", "", "", denied))
                        .verdict())
                .isGreaterThanOrEqualTo(before);
    }

    @Provide
    Arbitrary<String> queries() {
        return Arbitraries.of(
                "SELECT * FROM people",
                "SELECT id FROM people",
                "SELECT c FROM outer_contacts",
                "SELECT who FROM events_a",
                "SELECT id FROM earners");
    }

    @Provide
    Arbitrary<String> names() {
        return Arbitraries.of(
                "*", "s.*", "s.people", "s.people.id", "s.events", "hr.pay", "*.*.email", "s.outer_contacts");
    }
}
