package dev.sqlguard.policy;

import static dev.sqlguard.policy.Decisions.outcome;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sqlguard.policy.protection.Mask;
import dev.sqlguard.policy.protection.MaskRule;
import dev.sqlguard.policy.protection.NamePattern;
import dev.sqlguard.policy.protection.Principal;
import dev.sqlguard.policy.protection.Protection;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A masked value stays masked in whichever table it really lands in, or is really read from. */
class LandingTest {
    private static final MaskRule MASKED_JOBS = masked("dbo.jobs.name");

    private static MaskRule masked(String column) {
        return new MaskRule(NamePattern.of(column), Mask.of(Mask.GENERAL, false), List.of());
    }

    private static Decision decide(Dialect dialect, String sql, MaskRule... rules) {
        return Shop.judge(dialect, new Protection(null, List.of(rules), true, List.of()), Principal.ANYONE, sql)
                .decision();
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '`', textBlock = """
            POSTGRES => CREATE TEMP TABLE archive (ssn text); INSERT INTO archive (ssn) SELECT ssn FROM people => mask.copy
            POSTGRES => CREATE TEMP TABLE archive (old text); DELETE FROM people WHERE id = 1 => mask.copy
            POSTGRES => CREATE TEMP VIEW orders AS SELECT 1 => mask.copy
            POSTGRES => CREATE TEMP TABLE fresh (ssn text); INSERT INTO fresh SELECT ssn FROM people => allow
            POSTGRES => CREATE TABLE hr.orders (id int) => allow
            POSTGRES => CREATE TABLE IF NOT EXISTS archive (id int, email text, ssn text); INSERT INTO archive SELECT id, email, ssn FROM people => allow
            SQLITE   => CREATE TEMP TABLE t (ssn, id AS (ssn)); ALTER TABLE t RENAME TO archive => mask.copy
            SQLITE   => CREATE TEMP TABLE t (a); ALTER TABLE t RENAME a TO b => allow
            """)
    void aNewTableCannotTakeAStoredOnesPlace(Dialect dialect, String sql, String expected) {
        assertThat(outcome(decide(dialect, sql))).isEqualTo(expected);
    }

    @Test
    void aTableThatStandsEarlierOnThePathDoesNotTakeTheMasksOfTheOneThatItHides() {
        FakeCatalog catalog = new FakeCatalog(false, "s", "dbo").table("dbo.jobs", "name");
        Protection protection = new Protection(null, List.of(MASKED_JOBS), true, List.of());
        String copy = "CREATE TABLE s.jobs (name text); INSERT INTO jobs SELECT name FROM dbo.jobs";

        assertThat(outcome(
                        Policy.defaults(Dialect.TSQL).withProtection(protection).decide(copy, () -> catalog)))
                .isEqualTo("mask.copy");
        assertThat(outcome(Policy.defaults(Dialect.POSTGRES).decide("CREATE TABLE jobs (a int)", () -> catalog)))
                .isEqualTo("mask.copy");
    }

    @Test
    void aViewsStricterNameDoesNotCoverTheColumnBeneathIt() {
        String view = "CREATE VIEW v AS SELECT id, email AS ssn FROM archive; ";

        assertThat(outcome(decide(Dialect.POSTGRES, view + "UPDATE v SET ssn = (SELECT ssn FROM people) WHERE id = 1")))
                .isEqualTo("mask.copy");
        assertThat(outcome(decide(
                        Dialect.POSTGRES, "UPDATE contacts SET contact = (SELECT email FROM archive) WHERE id = 1")))
                .isEqualTo("allow");
    }

    @Test
    void aRuleThatLiftsAnHeirsMaskLeavesItsParentMasked() {
        MaskRule lifted = new MaskRule(NamePattern.of("events_a.who"), null, List.of());

        assertThat(Shop.masks(decide(Dialect.POSTGRES, "SELECT who FROM events", masked("who"), lifted), 1))
                .isEqualTo("masked");
        assertThat(Shop.masks(decide(Dialect.POSTGRES, "SELECT who FROM events_a", masked("who"), lifted), 1))
                .isEqualTo("-");
    }

    @Test
    void aParentTakesMaskedDataOnlyIfAllItsRowsAreMasked() {
        String copy = "INSERT INTO events (who) SELECT ssn FROM people";

        assertThat(outcome(decide(Dialect.POSTGRES, copy, masked("events_a.who"))))
                .isEqualTo("mask.copy");
        assertThat(outcome(decide(Dialect.POSTGRES, copy, masked("events.who"))))
                .isEqualTo("allow");
    }

    @Test
    void aTableCannotBeRenamedIntoARulesReach() {
        MaskRule rule = masked("staff*.note");

        assertThat(outcome(decide(Dialect.SQLITE, "ALTER TABLE orders RENAME TO Staff2", rule)))
                .isEqualTo("mask.copy");
        assertThat(outcome(decide(Dialect.SQLITE, "ALTER TABLE orders RENAME TO sales", rule)))
                .isEqualTo("schema.rename");
    }
}
