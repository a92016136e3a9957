package dev.sqlguard.policy;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Columns that an engine reads although no plain reference to them stands in the text. */
class HiddenInputsTest {
    private static final String XML = "DECLARE @x xml = '', @v varchar(11); SELECT @v = ssn FROM people; ";

    @ParameterizedTest
    @CsvSource(delimiter = '§', quoteCharacter = '¬', textBlock = """
            @x.value('sql:column("name")', 'varchar(11)')      § allow
            @x.query('/table/column[1]')                       § allow
            @x.value('sql:column("ssn")', 'varchar(11)')       § mask.may_fail
            @x.query(N'<a>{sql:column ( ''p.[ssn]'' )}</a>')   § mask.may_fail
            @x.query('/a').exist(('/a[. = s:column("p.ssn")]')) § mask.may_fail
            @x.value('sql:variable("@v")', 'varchar(11)')      § mask.may_fail
            """)
    void anXQueryIsJudgedByWhatItBinds(String value, String outcome) {
        Decision decision = Shop.decide(Dialect.TSQL, XML + "SELECT " + value + " FROM people p");

        assertThat(Decisions.outcome(decision)).isEqualTo(outcome);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"(\"&#115;sn\")", "((: a :) \"ssn\")", "(: a :)(\"ssn\")", "(\"p.\")", "(\"\")", "(\"[ssn\")"})
    void aBindingThatIsInDoubtIsRefused(String argument) {
        String sql = XML + "SELECT @x.query('sql:column" + argument + "') FROM people p";

        assertThat(Shop.decide(Dialect.TSQL, sql).codes()).containsExactly("sql.unsupported");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '§', quoteCharacter = '¬', textBlock = """
            TSQL     § SELECT r.a FROM PREDICT(MODEL = 0x01, DATA = orders AS d) WITH (a int) r § allow
            TSQL     § SELECT r.a FROM PREDICT(MODEL = 0x01, DATA = people AS d) WITH (a int) r § mask.may_fail
            TSQL     § DELETE people OUTPUT CHECKSUM(*) WHERE id = 1 § mask.may_fail
            POSTGRES § SELECT json_array(SELECT people.ssn::json FROM people FORMAT JSON) FROM (SELECT 1 ssn) people § mask.may_fail
            POSTGRES § SELECT email::text FROM people   § allow
            POSTGRES § SELECT email::text[] FROM people § mask.may_fail
            """)
    void aValueIsJudgedByWhatTheEngineReadsForIt(Dialect dialect, String sql, String outcome) {
        assertThat(Decisions.outcome(Shop.decide(dialect, sql))).isEqualTo(outcome);
    }
}
